/** The pixel-to-stage matrix and the backlash, from the moves of one loop. */
import type { Point } from '../../../common/frames/frame.ts'
import { distance } from '../../../common/frames/geometry.ts'
import {
  compose,
  determinantOf,
  invert,
  type Matrix,
  transform,
} from '../../../common/frames/matrix.ts'

/**
 * Where the loop goes, in legs from its corner: on along each axis, back along each, and further
 * back along both. An axis loses its backlash in the one move in which it `turns`.
 */
export const LOOP = [
  { to: { x: 1, y: 0 }, turns: null },
  { to: { x: 1, y: 1 }, turns: null },
  { to: { x: 0, y: 1 }, turns: 'x' },
  { to: { x: 0, y: 0 }, turns: 'y' },
  { to: { x: -1, y: -1 }, turns: null },
] as const

/** `stage` is by the readbacks. `pixels` is how far the view moved: the opposite of the shift. */
export type LoopMove = { readonly stage: Point; readonly pixels: Point }

export type Fit = {
  readonly matrix: Matrix
  readonly backlash: Point
  /** The largest disagreement between a move and the fit, and the largest that will do, in pixels. */
  readonly residual: number
  readonly allowed: number
}

const ALLOWED_PIXELS = 0.75
const ALLOWED_SHARE = 0.02

/** The least area of the parallelogram that the two legs span in the image, against a square's. */
const LEAST_SQUARENESS = 0.1

/** Ten measured numbers fit six unknowns. Null if the axes don't move the image in two directions. */
export function fitLoop(moves: readonly LoopMove[]): Fit | null {
  const toPixels = leastSquares(moves.filter((_, index) => !LOOP[index]?.turns))
  const longest = Math.max(lengthOf(toPixels.perColumn), lengthOf(toPixels.perRow))
  if (!(Math.abs(determinantOf(toPixels)) > LEAST_SQUARENESS * longest ** 2)) return null

  const matrix = invert(toPixels)
  const backlash = { x: 0, y: 0 }

  const errors = moves.map(({ stage, pixels }, index) => {
    const axis = LOOP[index]?.turns
    const carried = { ...stage }
    if (axis) {
      const direction = Math.sign(stage[axis])
      backlash[axis] = Math.max(0, direction * (stage[axis] - transform(matrix, pixels)[axis]))
      carried[axis] -= direction * backlash[axis]
    }

    const expected = transform(toPixels, carried)
    return distance(expected, pixels)
  })

  const farthest = Math.max(...moves.map(({ pixels }) => lengthOf(pixels)))
  const allowed = Math.max(ALLOWED_PIXELS, (ALLOWED_SHARE * farthest) / Math.SQRT2)
  return { matrix, backlash, residual: Math.max(...errors), allowed }
}

/** The matrix that best takes stage moves to pixels, by the normal equations. */
function leastSquares(moves: readonly LoopMove[]): Matrix {
  function timesStage(vectorOf: (move: LoopMove) => Point): Matrix {
    const column = (axis: keyof Point) => ({
      x: moves.reduce((sum, move) => sum + vectorOf(move).x * move.stage[axis], 0),
      y: moves.reduce((sum, move) => sum + vectorOf(move).y * move.stage[axis], 0),
    })
    return { perColumn: column('x'), perRow: column('y') }
  }

  const squares = timesStage(({ stage }) => stage)
  const products = timesStage(({ pixels }) => pixels)
  return compose(invert(squares), products)
}

function lengthOf({ x, y }: Point): number {
  return Math.hypot(x, y)
}
