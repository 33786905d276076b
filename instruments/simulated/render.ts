import type { Frame, Point } from '../../common/frames/frame.ts'
import { planBlur } from './blur.ts'
import { detect } from './detector.ts'
import { paintCells } from './fluorescence.ts'
import type { Grid, Plane } from './grid.ts'
import { paintImage } from './paint-image.ts'
import { paintShapes } from './paint-shapes.ts'
import { patternOf } from './pattern.ts'
import type { Sample } from './sample.ts'
import type { View } from './view.ts'

export const RENDER_MODULE = import.meta.url

/** The frame that the microscope delivers. The same arguments always give the same pixels. */
export function renderFrame(sample: Sample, grid: Grid, view: View): Frame {
  const { emission, absorption } = paint(sample, onSample(grid, view.offset), view)
  return { ...grid, dtype: 'uint16', channels: detect(emission, absorption, view.detector) }
}

/** The blurred sample, on a grid in the sample's own coordinates. A dye absorbs nothing. */
export function paint(
  sample: Sample,
  grid: Grid,
  view: View,
): { emission: Plane; absorption: Plane | null } {
  if (sample.kind === 'pattern' && view.fluorescence) {
    return { emission: paintCells(sample.seed, grid, view.fluorescence), absorption: null }
  }

  const blur = planBlur(grid, view.blur)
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
