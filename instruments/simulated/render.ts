import type { Frame, Point } from '../../common/frames/frame.ts'
import { type Blur, planBlur } from './blur.ts'
import { detect } from './detector.ts'
import type { Grid } from './grid.ts'
import { paintImage } from './paint-image.ts'
import { type Painting, paintShapes } from './paint-shapes.ts'
import { patternOf } from './pattern.ts'
import type { Sample } from './sample.ts'
import type { View } from './view.ts'

export const RENDER_MODULE = import.meta.url

/** The frame that the microscope delivers. The same arguments always give the same pixels. */
export function renderFrame(sample: Sample, grid: Grid, view: View): Frame {
  const { emission, absorption } = paint(sample, onSample(grid, view.offset), view.blur)
  return { ...grid, dtype: 'uint16', channels: detect(emission, absorption, view.detector) }
}

/** The blurred sample, on a grid in the sample's own coordinates. */
export function paint(sample: Sample, grid: Grid, defocus: Blur): Painting {
  const blur = planBlur(grid, defocus)

  if (sample.kind === 'image') {
    const image = blur.apply(paintImage(sample, blur.grid))
    return { emission: image, absorption: image }
  }

  const { emission, absorption } = paintShapes(patternOf(sample.seed).shapes, blur.grid)
  return { emission: blur.apply(emission), absorption: blur.apply(absorption) }
}

export function onSample(grid: Grid, offset: Point): Grid {
  const { x, y } = grid.geometry.origin
  return { ...grid, geometry: { ...grid.geometry, origin: { x: x - offset.x, y: y - offset.y } } }
}
