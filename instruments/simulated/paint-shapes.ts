import { stageToPixel } from '../../common/frames/geometry.ts'
import { emptyPlane, type Grid, type Plane, pitchOf } from './grid.ts'
import type { Shape } from './shapes.ts'

/** A pixel averages the sample over a Gaussian of this many pixel widths, so nothing aliases. */
export const PIXEL_SIGMA = 0.5

/** The standard deviation of the probe at best focus, in um. */
const PROBE_SIGMA = 0.03

type Painting = { readonly emission: Plane; readonly absorption: Plane }

/** Shapes are evaluated where each pixel lies, so positions are exact at any magnification. */
export function paintShapes(shapes: readonly Shape[], grid: Grid): Painting {
  const painting = {
    emission: emptyPlane(grid.width, grid.height),
    absorption: emptyPlane(grid.width, grid.height),
  }
  const pitch = pitchOf(grid)
  const sigma = Math.hypot(PIXEL_SIGMA * pitch, PROBE_SIGMA)

  for (const shape of shapes) {
    paintShape(painting, shape, grid, pitch, shape.blur ? Math.hypot(sigma, shape.blur) : sigma)
  }
  return painting
}

function paintShape(painting: Painting, shape: Shape, grid: Grid, pitch: number, sigma: number) {
  const { origin, perColumn, perRow } = grid.geometry
  const centre = stageToPixel(grid.geometry, shape)
  const reach = (shape.radius + 4 * sigma) / pitch
  const left = Math.max(Math.ceil(centre.x - reach), 0)
  const right = Math.min(Math.floor(centre.x + reach), grid.width - 1)
  const top = Math.max(Math.ceil(centre.y - reach), 0)
  const bottom = Math.min(Math.floor(centre.y + reach), grid.height - 1)
  if (left > right) return

  const emission = painting.emission.values
  const absorption = painting.absorption.values
  for (let row = top; row <= bottom; row++) {
    const dx = origin.x + row * perRow.x - shape.x
    const dy = origin.y + row * perRow.y - shape.y

    for (let column = left; column <= right; column++) {
      const covered = shape.coverage(dx + column * perColumn.x, dy + column * perColumn.y, sigma)
      if (covered === 0) continue

      const at = row * grid.width + column
      emission[at] = (emission[at] ?? 0) + covered * shape.material.emission
      absorption[at] = (absorption[at] ?? 0) + covered * shape.material.absorption
    }
  }
}
