import { clamp } from '../../../common/numbers.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Range } from '../../../instruments/contract.ts'
import { extentOf, type Sample, sumOf } from '../profile/samples.ts'
import { choosePoints } from './choose-points.ts'
import { learnCurve } from './learn-curve.ts'
import { valueBetween } from './smoother.ts'

/** A position as read back, and its value if that was a good number. */
export type Visit = { readonly x: number; readonly y: number | null }

export type ScanSoFar = {
  readonly range: Range
  readonly budget: number
  readonly visits: readonly Visit[]
  /** The furthest that a readback has been from its target. */
  readonly largestMiss: number
}

const FIRST_PASS_SHARE = 0.3
const FEWEST_IN_FIRST_PASS = 12
const GROWTH_PER_PASS = 0.1

/** A gap is halved until it is this share of an even grid's step, so that a jump can't take all. */
const FINEST_GAP = 0.05

const FEWEST_CURVE_POINTS = 1001

export const planPass = offThread(import.meta.url, planPassHere)
export const reconstruct = offThread(import.meta.url, reconstructHere)

/** An even grid that includes both ends. */
export function firstPass(range: Range, budget: number): number[] {
  const share = Math.max(Math.round(FIRST_PASS_SHARE * budget), FEWEST_IN_FIRST_PASS)
  return evenGrid(range, Math.min(share, budget))
}

/** The next few positions, in no order. None, if every gap is as fine as it can be. */
export function planPassHere({ range, budget, visits, largestMiss }: ScanSoFar): number[] {
  const [low, high] = range
  const scale = (x: number) => (x - low) / (high - low)
  const visited = [...new Set(visits.map(({ x }) => scale(x)))].sort((a, b) => a - b)

  // Two targets with one readback show that positions come in steps, of about twice the miss.
  const quantum = visited.length < visits.length ? (2 * largestMiss) / (high - low) : 0
  const finestGap = Math.max(FINEST_GAP / budget, 1.5 * quantum)
  const count = Math.min(Math.ceil(GROWTH_PER_PASS * visits.length), budget - visits.length)

  const { curve } = learn(readingsOf(visits), scale)
  return choosePoints(curve, { visited, count, budget, finestGap }).map((share) =>
    clamp(low + share * (high - low), low, high),
  )
}

/** The good readings by position, and a smooth curve from the first of them to the last. */
export function reconstructHere(visits: readonly Visit[]) {
  const readings = readingsOf(visits)
  const x = readings.map((reading) => reading.x)
  const y = readings.map((reading) => reading.y)
  if (readings.length < 3) return { x, y, curve: { x, y } }

  const { low, high, span } = extentOf(x)
  const scale = (position: number) => (position - low) / span
  const { valueAt } = learn(readings, scale)

  const grid = evenGrid([low, high], Math.max(10 * readings.length + 1, FEWEST_CURVE_POINTS))
  return { x, y, curve: { x: grid, y: grid.map((position) => valueAt(scale(position))) } }
}

/** Readings at one position are averaged. */
function readingsOf(visits: readonly Visit[]): Sample[] {
  const good = visits.flatMap(({ x, y }) => (y === null ? [] : [{ x, y }]))

  return [...Map.groupBy(good, ({ x }) => x)]
    .map(([x, repeats]) => ({ x, y: sumOf(repeats, ({ y }) => y) / repeats.length }))
    .sort((a, b) => a.x - b.x)
}

function learn(readings: readonly Sample[], scale: (x: number) => number) {
  const { low, span } = extentOf(readings.map(({ y }) => y))
  const curve = learnCurve(
    readings.map(({ x, y }) => ({ x: scale(x), y: (y - low) / (span || 1) })),
  )

  function valueAt(x: number): number {
    const index = curve.knots.findLastIndex((knot) => knot.x <= x && knot.gap > 0)
    const [left, right] = curve.knots.slice(index, index + 2)
    return left && right ? low + span * valueBetween(left, right, x) : Number.NaN
  }
  return { curve, valueAt }
}

function evenGrid([low, high]: Range, count: number): number[] {
  const inner = Array.from({ length: count - 1 }, (_, i) => low + ((high - low) * i) / (count - 1))
  return [...inner, high]
}
