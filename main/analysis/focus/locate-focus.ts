import type { Range } from '../../../instruments/contract.ts'
import type { Scored } from './scores.ts'

/** `lean` is the log ratio of its steepness above the focus to that below. A parabola has power 2. */
type Bowl = { readonly vertex: number; readonly lean: number; readonly power: number }

/** `misfit` is chi squared. */
type Fit = Bowl & { readonly steepness: number; readonly misfit: number }

export type Estimate = {
  readonly at: number
  /** One standard deviation. */
  readonly error: number
  /** How far from the focus the score has risen by 1. */
  readonly depth: number
  /** The error in depths, which is larger if the less likely bowls are steep. */
  readonly miss: number
}

const PLACES = 100
const LEANS = [-1.25, -1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1, 1.25]
const POWERS = [3, 2.4, 2, 1.7, 1.4]

/** How much lower chi squared must be for a bowl that leans to be as likely as one that doesn't. */
const COST_OF_LEANING = 6

/**
 * The focus within a range. Blur may grow faster on one side of it, and faster or slower than a
 * parabola, so this is the mean vertex of many such bowls, each weighted by how well it fits.
 */
export function locateFocus(points: readonly Scored[], [low, high]: Range): Estimate | undefined {
  const fits = fitBowls(points, [low, high])
  if (points.length < 3 || fits.length === 0) return undefined

  const meanOf = averagerOf(fits, points.length)
  const at = low + meanOf(({ vertex }) => vertex - low)
  return {
    at,
    error: Math.sqrt(meanOf(({ vertex }) => (vertex - at) ** 2)),
    depth: meanOf(depthOf),
    miss: Math.sqrt(meanOf((fit) => ((fit.vertex - at) / depthOf(fit)) ** 2)),
  }
}

/** Chi squared of the bowl that fits best, with its vertex among the points or not far beyond. */
export function misfitOf(points: readonly Scored[]): number {
  const places = points.map(({ at }) => at)
  const [low, high] = [Math.min(...places), Math.max(...places)]
  const margin = (high - low) / 4

  const fits = fitBowls(points, [low - margin, high + margin])
  return Math.min(...fits.map(({ misfit, lean }) => misfit + (lean ? COST_OF_LEANING : 0)))
}

function fitBowls(points: readonly Scored[], [low, high]: Range): Fit[] {
  const vertices = Array.from(
    { length: PLACES + 1 },
    (_, place) => low + ((high - low) * place) / PLACES,
  )
  const shapes = LEANS.flatMap((lean) => POWERS.map((power) => ({ lean, power })))
  return vertices.flatMap((vertex) => {
    return shapes.flatMap((shape) => fitBowl(points, { vertex, ...shape }) ?? [])
  })
}

/** On the steeper side. */
function depthOf({ steepness, power, lean }: Fit): number {
  return steepness ** (-1 / power) / Math.exp(Math.max(lean, 0))
}

/** Gives a mean over the fits, each weighted by how likely it is. */
function averagerOf(fits: readonly Fit[], pointCount: number) {
  // If no bowl fits well, the scores are less sure than they claim.
  const closest = Math.min(...fits.map(({ misfit }) => misfit))
  const doubt = Math.max(1, closest / Math.max(1, pointCount - 4))

  const costs = fits.map(({ misfit, lean }) => misfit / doubt + (lean ? COST_OF_LEANING : 0))
  const least = Math.min(...costs)
  const weights = costs.map((cost) => Math.exp((least - cost) / 2))
  const total = weights.reduce((sum, weight) => sum + weight)

  return (of: (fit: Fit) => number) =>
    fits.reduce((sum, fit, index) => sum + Number(weights[index]) * of(fit), 0) / total
}

/** Finds the best height and steepness. High points may stray far from any bowl. */
function fitBowl(points: readonly Scored[], bowl: Bowl): Fit | undefined {
  const { vertex, lean, power } = bowl
  const lowest = Math.min(...points.map(({ value }) => value))
  const sum = { w: 0, x: 0, y: 0, xx: 0, xy: 0, yy: 0 }

  for (const { at, value, error } of points) {
    const x = (Math.abs(at - vertex) * Math.exp(at > vertex ? lean : 0)) ** power
    const y = value - lowest
    // Much of a score's error is shared by all of them, and doesn't move the vertex.
    const weight = 1 / ((error / 2) ** 2 + (0.02 + 0.05 * y + 0.02 * y * y) ** 2)
    sum.w += weight
    sum.x += weight * x
    sum.y += weight * y
    sum.xx += weight * x * x
    sum.xy += weight * x * y
    sum.yy += weight * y * y
  }

  const covariance = sum.xy - (sum.x * sum.y) / sum.w
  if (!(covariance > 0)) return undefined

  const steepness = covariance / (sum.xx - sum.x ** 2 / sum.w)
  return { ...bowl, steepness, misfit: sum.yy - sum.y ** 2 / sum.w - steepness * covariance }
}
