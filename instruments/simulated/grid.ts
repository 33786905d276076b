import type { FrameShape, Geometry } from '../../common/frames/frame.ts'
import { pixelToStage } from '../../common/frames/geometry.ts'

/** Square pixels on the sample, at any angle. */
export type Grid = FrameShape & { readonly geometry: Geometry }

/** One value for each pixel of a grid, row by row. */
export type Plane = {
  readonly width: number
  readonly height: number
  readonly values: Float32Array
}

export function emptyPlane(width: number, height: number): Plane {
  return { width, height, values: new Float32Array(width * height) }
}

export function pitchOf({ geometry }: Grid): number {
  return Math.hypot(geometry.perColumn.x, geometry.perColumn.y)
}

/** Covers `grid` with pixels `scale` times as wide, and `margin` more of them on each side. */
export function widen(grid: Grid, scale: number, margin: number): Grid {
  const { unit, perColumn, perRow } = grid.geometry
  return {
    width: Math.ceil((grid.width - 1) / scale) + 1 + 2 * margin,
    height: Math.ceil((grid.height - 1) / scale) + 1 + 2 * margin,
    geometry: {
      unit,
      origin: pixelToStage(grid.geometry, { x: -margin * scale, y: -margin * scale }),
      perColumn: { x: perColumn.x * scale, y: perColumn.y * scale },
      perRow: { x: perRow.x * scale, y: perRow.y * scale },
    },
  }
}
