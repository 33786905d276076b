/**
 * Chooses where to look next. It spreads probes over the range until one is better than another,
 * follows a parabola to its vertex, and ends when a probe close by on each side is clearly worse.
 */

import { clamp } from '../../../common/numbers.ts'
import type { Range } from '../../../instruments/contract.ts'
import { type Bracket, bracketOf, parabolaOf, type Side } from './bracket.ts'
import { conclude } from './conclude.ts'
import { breakInPlateau, leastCovered, showsFocusing } from './explore.ts'
import type { Parabola } from './parabola.ts'
import type { Focus, Plan, SearchSpace } from './plan.ts'
import type { Probe } from './scores.ts'

/** A probe confirms one side if its score is no more than this above the best. */
const CLOSE_RISE = 2

/** Where the parabola promises more than this, the vertex is worth an acquisition. */
const WORTHWHILE_GAIN = 0.3

const ENOUGH_TIES = 7

/** Features that show over less than this share of the range, and never blur, were noise. */
const NARROWEST_GLIMPSE = 0.01

const MOST_BLANKS = 4

export function planSearch(probes: readonly Probe[], space: SearchSpace): Plan {
  const bracket = bracketOf(probes, space.range)
  if (!bracket || probes.length < 3) return { next: leastCovered(probes, space.range) }

  if (!showsFocusing(bracket, probes)) return planAmongTies(bracket, probes, space)

  const stretch = breakInPlateau(bracket, space.range)
  if (stretch) return { next: leastCovered(probes, stretch) }

  const parabola = parabolaOf(bracket)
  const isLeading = parabola && !isBarren(parabola, probes)
  const next = isLeading ? followParabola(bracket, parabola, space) : narrow(bracket, space)
  if (next !== undefined) return { focus: guessOf(bracket, parabola, space), next }
  return conclude(bracket, probes, space)
}

/** A faint sample shows only near its focus. Dust shows everywhere, and may hide a focus anywhere. */
function planAmongTies(bracket: Bracket, probes: readonly Probe[], space: SearchSpace): Plan {
  const [below, above] = bracket.sides
  const isRoomy = above.wall - below.wall > NARROWEST_GLIMPSE * spanOf(space.range)
  if (bracket.points.length < ENOUGH_TIES) {
    return { next: leastCovered(probes, isRoomy ? [below.wall, above.wall] : space.range) }
  }

  const isLocal = above.tie - below.tie < spanOf(space.range) / 2
  const fades = bracket.sides.every(({ wall }) =>
    probes.some(({ at, score }) => at === wall && !score),
  )
  if (isLocal && fades) return conclude(bracket, probes, space)
  return { next: leastCovered(probes, space.range) }
}

/** A few featureless probes at the vertex may be a lost beam. After more, the parabola is wrong. */
function isBarren({ vertex, depth }: Parabola, probes: readonly Probe[]): boolean {
  const blanks = probes.filter(({ at, score }) => !score && Math.abs(at - vertex) < depth / 10)
  return blanks.length >= MOST_BLANKS
}

function followParabola(bracket: Bracket, parabola: Parabola, space: SearchSpace) {
  const { range, resolution } = space
  const vertex = clamp(parabola.vertex, ...range)
  const stride = Math.max(resolution, Math.min(parabola.depth, spanOf(range) / 8))

  const nearest = Math.min(...bracket.inside.map(({ at }) => Math.abs(at - vertex)))
  const isUntried = nearest > Math.max(stride * Math.sqrt(WORTHWHILE_GAIN), resolution)
  if (isUntried) return vertex

  const side = openSide(bracket, space)
  if (!side) return undefined

  // Each tie doubles the distance, so that noise costs few acquisitions.
  const { direction, tie, wall, isWalled } = side
  const reached = (tie - vertex) * direction
  const distance = Math.max(1.2 * stride, 2 * reached, reached + stride / 2)
  const furthest = isWalled ? (tie + wall) / 2 : wall
  return distance < (furthest - vertex) * direction ? vertex + direction * distance : furthest
}

/** With no parabola to go by, it cuts into the wider open side. */
function narrow(bracket: Bracket, space: SearchSpace): number | undefined {
  const side = openSide(bracket, space)
  if (!side) return undefined

  const { tie, wall, isWalled } = side
  const isNearEnd = !isWalled && Math.abs(wall - tie) < spanOf(space.range) / 8
  return isNearEnd ? wall : (tie + wall) / 2
}

function openSide(bracket: Bracket, space: SearchSpace): Side | undefined {
  const gapOf = ({ wall, tie }: Side) => Math.abs(wall - tie)
  const open = bracket.sides.filter((side) => !isClosed(side, bracket, space))
  return open.sort((a, b) => gapOf(b) - gapOf(a))[0]
}

function isClosed(
  { tie, wall, worse }: Side,
  { best, sides }: Bracket,
  space: SearchSpace,
): boolean {
  const gap = Math.abs(wall - tie)
  if (gap <= space.resolution) return true
  if (!worse) return false

  const isClose = worse.value - best.value <= CLOSE_RISE && gap <= spanOf(space.range) / 5
  return isClose || gap <= (sides[1].tie - sides[0].tie) / 2
}

/** Until there are probes near the focus, they can't tell one shape of bowl from another. */
function guessOf(bracket: Bracket, parabola: Parabola | undefined, { range }: SearchSpace): Focus {
  const [below, above] = bracket.sides
  const at = parabola ? clamp(parabola.vertex, below.wall, above.wall) : bracket.best.at
  return { outcome: range.includes(at) ? 'at-edge' : 'focused', at, isConfirmed: false }
}

function spanOf([low, high]: Range): number {
  return high - low
}
