/**
 * A transparent sample fades at focus, but also far from it. The focus is the valley between two
 * humps of contrast, so the search is kept between them.
 */
import { leastCovered } from './explore.ts'
import type { Plan, SearchSpace } from './plan.ts'
import { inUnitsOf, isWorse, lowestOf, type Probe, type Scored, scoredOf } from './scores.ts'
import { planSearch } from './search.ts'

/** The share of a valley's depth that counts as a score of 1. */
const UNIT_OF_DEPTH = 0.15

/** A steady fall over this many probes is taken to lead to a focus beyond the range. */
const PROBES_OF_A_SLOPE = 9

/** As a share of the highest contrast. A defocused grating comes back too, but with less than this. */
const LEAST_HUMP = 0.1

/** As a share of the lower hump. */
const DEEP = 0.25

type Valley = { readonly points: readonly Scored[]; readonly depth: number }

/** As `planSearch`, for probes whose scores are contrasts. */
export function planValleySearch(probes: readonly Probe[], space: SearchSpace): Plan {
  const points = inErrors(scoredOf(probes))
  const valley = deepestValley(points)
  if (valley) return planWithin(valley, space)

  const [first, last] = [points[0], points.at(-1)]
  const hump = highestOf(points)
  const isFlat = !hump || !points.some((point) => isWorse(hump, point))
  if (!first || !last || probes.length < 4 || isFlat) {
    return { next: leastCovered(probes, space.range) }
  }

  const end = space.range.find((each) => !probes.some(({ at }) => at === each))
  if (end !== undefined) return { next: end }

  const isSlope = !isWorse(hump, first) || !isWorse(hump, last)
  if (isSlope && probes.length >= PROBES_OF_A_SLOPE) {
    return planWithin({ points, depth: hump.value - Math.min(first.value, last.value) }, space)
  }
  return { next: likeliestGap(points) }
}

/** Where the contrast is highest on each side of a deep valley, if there is one. */
export function humpsOf(probes: readonly Probe[]): [number, number] | undefined {
  const points = inErrors(scoredOf(probes))
  const valley = deepestValley(points)
  const [left, right] = [valley?.points[0], valley?.points.at(-1)]
  if (!valley || !left || !right) return undefined

  const lower = Math.min(left.value, right.value)
  const isHigh = lower > LEAST_HUMP * Number(highestOf(points)?.value)
  return isHigh && valley.depth > DEEP * lower ? [left.at, right.at] : undefined
}

/** Contrasts, scaled so that they rise by about 1 over a depth of focus. */
export function inDepths(probes: readonly Probe[]): Probe[] {
  const points = scoredOf(probes)
  const depth = Number(highestOf(points)?.value) - Number(lowestOf(points)?.value)
  return inUnitsOf(UNIT_OF_DEPTH * depth || 1, probes)
}

function planWithin({ points, depth }: Valley, space: SearchSpace): Plan {
  const unit = Math.max(UNIT_OF_DEPTH * depth, ...points.map(({ error }) => 2 * error))
  const probes = points.map(({ at, value, error }) => {
    return { at, score: { value: value / unit, error: error / unit } }
  })
  return planSearch(probes, space)
}

/** In units of the largest error, allowing that the sample changes a little between frames. */
function inErrors(measured: readonly Scored[]): Scored[] {
  const points = measured.map((each) => ({
    ...each,
    error: Math.hypot(each.error, 0.01 * each.value),
  }))
  const unit = 2 * Math.max(...points.map(({ error }) => error))
  if (!(unit > 0)) return []

  return points.map(({ at, value, error }) => ({ at, value: value / unit, error: error / unit }))
}

/** The points from one hump to the other. */
function deepestValley(points: readonly Scored[]): Valley | undefined {
  const valleys = points.flatMap((floor, index) => {
    const [left, right] = [highestOf(points.slice(0, index)), highestOf(points.slice(index + 1))]
    if (!left || !right || !isWorse(left, floor) || !isWorse(right, floor)) return []

    const depth = Math.min(left.value, right.value) - floor.value
    return { depth, points: points.slice(points.indexOf(left), points.indexOf(right) + 1) }
  })
  return valleys.sort((a, b) => b.depth - a.depth)[0]
}

/** The valley lies next to high contrast, in a gap that is wide enough to hide it. */
function likeliestGap(points: readonly Scored[]): number | undefined {
  const floor = lowestOf(points)?.value ?? 0
  const gaps = points.slice(1).map((right, index) => {
    const left = points[index] ?? right
    const height = Math.max(left.value, right.value) - floor
    return { at: (left.at + right.at) / 2, promise: (right.at - left.at) * height }
  })
  return gaps.sort((a, b) => b.promise - a.promise)[0]?.at
}

function highestOf(points: readonly Scored[]): Scored | undefined {
  return points.toSorted((a, b) => b.value - a.value)[0]
}
