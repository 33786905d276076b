/** The linear part of a frame's geometry. */
import type { FrameShape, Geometry, Point } from './frame.ts'
import { centrePixelOf } from './geometry.ts'

/** A 2 x 2 matrix by its columns: where it takes (1, 0), and where it takes (0, 1). */
export type Matrix = Pick<Geometry, 'perColumn' | 'perRow'>

export function transform({ perColumn, perRow }: Matrix, { x, y }: Point): Point {
  return { x: x * perColumn.x + y * perRow.x, y: x * perColumn.y + y * perRow.y }
}

/** The matrix that does `first`, and then `second`. */
export function compose(first: Matrix, second: Matrix): Matrix {
  return { perColumn: transform(second, first.perColumn), perRow: transform(second, first.perRow) }
}

/** Negative for a mirror image. */
export function determinantOf({ perColumn, perRow }: Matrix): number {
  return perColumn.x * perRow.y - perRow.x * perColumn.y
}

export function invert(matrix: Matrix): Matrix {
  const { perColumn, perRow } = matrix
  const determinant = determinantOf(matrix)
  return {
    perColumn: { x: perRow.y / determinant, y: -perColumn.y / determinant },
    perRow: { x: -perRow.x / determinant, y: perColumn.x / determinant },
  }
}

/** The geometry of a frame of this size whose middle is at `centre`. */
export function geometryAround(
  centre: Point,
  size: Pick<FrameShape, 'width' | 'height'>,
  { perColumn, perRow }: Matrix,
  unit: string,
): Geometry {
  const half = transform({ perColumn, perRow }, centrePixelOf(size))
  return { unit, origin: { x: centre.x - half.x, y: centre.y - half.y }, perColumn, perRow }
}
