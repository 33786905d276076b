import type { Frame, Point } from '../../common/frames/frame.ts'
import { planBlur } from './blur.ts'
import { detect } from './detector.ts'
import type { Grid } from './grid.ts'
import { paintImage } from './paint-image.ts'
import { paintShapes } from './paint-shapes.ts'
import { patternOf } from './pattern.ts'
import type { Sample } from './sample.ts'
import type { View } from './view.ts'

export const RENDER_MODULE = import.meta.url

/** The frame that the microscope delivers. The same arguments always give the same pixels. */
export function renderFrame(sample: Sample, grid: Grid, view: View): Frame {
  const blur = planBlur(onSample(grid, view.offset), view.blur)

  if (sample.kind === 'image') {
    const image = blur.apply(paintImage(sample, blur.grid))
    return { ...grid, dtype: 'uint16', channels: detect(image, image, view.detector) }
  }

  const { emission, absorption } = paintShapes(patternOf(sample.seed).shapes, blur.grid)
  const channels = detect(blur.apply(emission), blur.apply(absorption), view.detector)
  return { ...grid, dtype: 'uint16', channels }
}

function onSample(grid: Grid, offset: Point): Grid {
  const { x, y } = grid.geometry.origin
  return { ...grid, geometry: { ...grid.geometry, origin: { x: x - offset.x, y: y - offset.y } } }
}
