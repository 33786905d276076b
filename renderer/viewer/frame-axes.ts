import type { Axis } from '../../common/frames/axis.ts'
import type { FrameShape } from '../../common/frames/frame.ts'
import { pixelSizeOf, pixelToStage } from '../../common/frames/geometry.ts'
import { axisTitle } from '../ui/wording.ts'

/** Axes from edge to edge of a frame, and its true shape on the sample. */
export function axesOf({ width, height, geometry }: FrameShape): {
  x: Axis
  y: Axis
  aspect: number
} {
  if (!geometry) {
    return {
      x: { title: 'column (px)', from: -0.5, to: width - 0.5 },
      y: { title: 'row (px)', from: -0.5, to: height - 0.5 },
      aspect: width / height,
    }
  }

  const { unit, perColumn, perRow } = geometry
  const size = pixelSizeOf(geometry)
  const aspect = (width * size.x) / (height * size.y)

  // No edge of a rotated frame has one stage coordinate, so its axes give distances.
  if (perColumn.y !== 0 || perRow.x !== 0) {
    return {
      x: { title: axisTitle('across', unit), from: 0, to: width * size.x },
      y: { title: axisTitle('down', unit), from: 0, to: height * size.y },
      aspect,
    }
  }

  const first = pixelToStage(geometry, { x: -0.5, y: -0.5 })
  const last = pixelToStage(geometry, { x: width - 0.5, y: height - 0.5 })
  return {
    x: { title: axisTitle('x', unit), from: first.x, to: last.x },
    y: { title: axisTitle('y', unit), from: first.y, to: last.y },
    aspect,
  }
}
