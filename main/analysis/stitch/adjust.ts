import type { Point } from '../../../common/frames/frame.ts'
import { dot } from '../../../common/numbers.ts'
import { offThread } from '../../../common/worker/off-thread.ts'

/** Registration found that tile `b` should move by (x, y) pixels more than tile `a`. */
export type Seam = Point & { readonly a: number; readonly b: number }

/** How much the stage's word counts against a seam's. It settles only what no seam does. */
const STAGE_WEIGHT = 1e-5

/** A seam that disagrees with the rest by more pixels than this matched the wrong thing. */
const WORST_MISFIT = 1.5

export const adjustOffThread = offThread(import.meta.url, adjust)

/** How far to move each tile, so that all the seams fit best. */
export function adjust(tiles: number, found: readonly Seam[]): Point[] {
  let seams = found

  for (;;) {
    const [xs, ys] = [solve(tiles, seams, 'x'), solve(tiles, seams, 'y')]
    const misfits = seams.map(({ a, b, x, y }) => {
      return Math.hypot(across(xs, a, b) - x, across(ys, a, b) - y)
    })

    const worst = misfits.reduce((most, misfit) => Math.max(most, misfit), 0)
    if (worst <= WORST_MISFIT) return Array.from(xs, (x, tile) => ({ x, y: ys[tile] ?? 0 }))

    // A bad seam strains its neighbours too, so only the worst go at a time.
    seams = seams.filter((_, index) => (misfits[index] ?? 0) < 0.9 * worst)
  }
}

/** Least squares by conjugate gradients, since the matrix has only a few entries for each tile. */
function solve(tiles: number, seams: readonly Seam[], axis: keyof Point): Float64Array {
  function pullOf(strain: (seam: Seam) => number): Float64Array {
    const pull = new Float64Array(tiles)
    for (const seam of seams) {
      pull[seam.a] = (pull[seam.a] ?? 0) - strain(seam)
      pull[seam.b] = (pull[seam.b] ?? 0) + strain(seam)
    }
    return pull
  }

  let solution: Float64Array = new Float64Array(tiles)
  let residual = pullOf((seam) => seam[axis])
  let direction = residual

  for (let pass = 0; pass < 2 * tiles && dot(residual, residual) > 1e-12; pass++) {
    const pull = pullOf(({ a, b }) => across(direction, a, b))
    const response = plus(pull, STAGE_WEIGHT, direction)
    const before = dot(residual, residual)
    const length = before / dot(direction, response)

    solution = plus(solution, length, direction)
    residual = plus(residual, -length, response)
    direction = plus(residual, dot(residual, residual) / before, direction)
  }
  return solution
}

function across(values: Float64Array, a: number, b: number): number {
  return (values[b] ?? 0) - (values[a] ?? 0)
}

function plus(a: Float64Array, times: number, b: Float64Array): Float64Array {
  return a.map((value, index) => value + times * (b[index] ?? 0))
}
