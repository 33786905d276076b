/** What a frame shows of the sample, which on a camera is not the field that was asked for. */
import type { FrameShape, Geometry, Point } from '../../../common/frames/frame.ts'
import {
  centrePixelOf,
  pixelSizeOf,
  pixelToStage,
  stageToPixel,
} from '../../../common/frames/geometry.ts'
import type { FrameRecord } from '../../store/records.ts'
import type { Area, Size } from '../../tasks/grant-terms.ts'

export type Placed = FrameShape & { readonly geometry: Geometry }

export type PlacedRecord = FrameRecord & Placed

/** The upright rectangle around all of a frame. */
export function boundsOf({ width, height, geometry }: Placed): Area {
  const corners = [-0.5, width - 0.5].flatMap((x) =>
    [-0.5, height - 0.5].map((y) => pixelToStage(geometry, { x, y })),
  )
  const along = (axis: keyof Point) => {
    const values = corners.map((corner) => corner[axis])
    return [Math.min(...values), Math.max(...values)] as const
  }
  return { x: along('x'), y: along('y') }
}

export function sizeOf({ x, y }: Area): Size {
  return { width: x[1] - x[0], height: y[1] - y[0] }
}

/** An upright rectangle around `centre` that lies wholly inside a frame, however that is turned. */
export function viewOf(frame: Placed, centre: Point): Size {
  const { width, height } = sizeOf(boundsOf(frame))
  const middle = centrePixelOf(frame)
  const from = stageToPixel(frame.geometry, centre)

  const scales = [-0.5, 0.5].flatMap((side) => {
    const corner = { x: centre.x + width / 2, y: centre.y + side * height }
    const to = stageToPixel(frame.geometry, corner)
    return [
      (frame.width / 2 - Math.abs(from.x - middle.x)) / Math.abs(to.x - from.x),
      (frame.height / 2 - Math.abs(from.y - middle.y)) / Math.abs(to.y - from.y),
    ]
  })
  const scale = Math.min(...scales)
  return { width: width * scale, height: height * scale }
}

/** The longer side of a pixel. */
export function pitchOf({ geometry }: Placed): number {
  const { x, y } = pixelSizeOf(geometry)
  return Math.max(x, y)
}
