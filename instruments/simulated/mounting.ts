import { z } from 'zod'
import type { Point } from '../../common/frames/frame.ts'
import { compose, geometryAround } from '../../common/frames/matrix.ts'
import type { Grid } from './grid.ts'

/** How the detector really sits, which its frames don't report. */
export const Mounting = z.strictObject({
  rotation: z.number().default(0),
  flip: z.boolean().default(false),
  scale: z.number().positive().default(1),
})

export type Mounting = z.infer<typeof Mounting>

/** Where on the sample the pixels of a grid about `centre` really lie. */
export function asMounted(grid: Grid, centre: Point, mounting: Mounting | undefined): Grid {
  if (!mounting) return grid

  const { rotation, flip, scale } = mounting
  const radians = (rotation * Math.PI) / 180
  const [cos, sin] = [scale * Math.cos(radians), scale * Math.sin(radians)]
  const down = flip ? -1 : 1
  const error = { perColumn: { x: cos, y: sin }, perRow: { x: -sin * down, y: cos * down } }

  const matrix = compose(grid.geometry, error)
  return { ...grid, geometry: geometryAround(centre, grid, matrix, grid.geometry.unit) }
}
