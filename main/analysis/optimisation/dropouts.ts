/**
 * Finds readings that were taken while the signal was away, as during a beam dump. Such a reading is
 * near zero, beside one that isn't, and the slope between them is unlike any other. Only taking it
 * again tells it from a real cliff.
 */
import type { Vector } from './box.ts'
import type { Observation } from './readings.ts'

export interface Review {
  /** Readings that a repeat has shown to be false, and the dark ones just before and after them. */
  readonly dropouts: ReadonlySet<number>
  /** A reading that is in doubt, and has yet to be taken again. */
  readonly suspect?: number
  /** The reading to take again next. */
  readonly retake?: number
  /** For how many of the latest readings the signal has been away. */
  readonly awayFor: number
}

type Reading = { readonly index: number; readonly at: Vector; readonly value: number }
type Step = { readonly dark: Reading; readonly bright: Reading; readonly slope: number }

/** A reading is dark beside one that is this many times as far from zero. */
const CONTRAST = 2

/** A step is suspect if it is this many times as steep as any between the other readings. */
const STEEPER = 2

/** Added to every distance, so that noise between two near points is no cliff. */
const SOFTENING = 0.015

const BLACK = 0.1
const SAME_POINT = 1e-6
const FEWEST_OTHERS = 3

/** Points are in the unit cube, oldest first, and their values as measured or turned over. */
export function reviewReadings(observations: readonly Observation[]): Review {
  const all = observations.flatMap(({ at, value }, index) => {
    return value === null ? [] : [{ index, at, value }]
  })
  const dropouts = new Set(all.flatMap((reading) => dropoutAround(reading, all)))
  const kept = all.filter(({ index }) => !dropouts.has(index))
  const awayFor = all.length - 1 - all.findLastIndex(({ index }) => !dropouts.has(index))
  if (awayFor > 0) return { dropouts, awayFor, retake: brightest(repeatsOf(all.at(-1), kept)) }

  const step = suspectStep(kept)
  if (!step) return { dropouts, awayFor }

  // While the signal may still be away, a repeat would only confirm the dropout.
  const latest = kept.at(-1) ?? step.dark
  const isLit = !isDark(latest, step.bright) || repeatsOf(latest, kept).some(agreesWith(latest))
  const retake = isLit && latest !== step.dark ? step.dark : step.bright
  return { dropouts, awayFor, suspect: step.dark.index, retake: retake.index }
}

/** If a repeat shows the reading to be false: it, and the unbroken run of dark ones that it is in. */
function dropoutAround(reading: Reading, all: readonly Reading[]): number[] {
  const repeat = repeatsOf(reading, all).find((other) => isDark(reading, other))
  if (!repeat) return []

  const level = 1.5 * Math.abs(reading.value) + 0.05 * Math.abs(repeat.value)
  const isLit = ({ value }: Reading) => Math.abs(value) > level
  const place = all.indexOf(reading)
  const first = all.findLastIndex((each, index) => index < place && isLit(each)) + 1
  const after = all.findIndex((each, index) => index > place && isLit(each))
  return all.slice(first, after < 0 ? undefined : after).map(({ index }) => index)
}

/** The step up to the best reading, or down to it, if that stands out. Else the steepest that does. */
function suspectStep(readings: readonly Reading[]): Step | undefined {
  const steps = readings.flatMap((one, index) => {
    return readings.slice(0, index).map((other) => stepBetween(one, other))
  })
  steps.sort((a, b) => b.slope - a.slope)

  const highest = Math.max(...readings.map(({ value }) => value))
  const isAtBest = ({ dark, bright }: Step) => dark.value === highest || bright.value === highest
  const cliffs = steps.filter(({ dark, bright }) => isDark(dark, bright))

  return [cliffs.find(isAtBest), cliffs[0]].find((step) => {
    if (!step || repeatsOf(step.dark, readings).length > 0) return false

    // The search can't get past a false reading beside its best, so less is needed to doubt one.
    const isOld = readings.length - readings.indexOf(step.dark) > FEWEST_OTHERS
    const isBlocking = isOld && isAtBest(step) && isBlack(step)
    return step.slope > (isBlocking ? 1 : STEEPER) * usualSlope(step, steps, readings)
  })
}

/** The steepest slope among readings of about a step's height, but for those as doubtful as its foot. */
function usualSlope(step: Step, steps: readonly Step[], readings: readonly Reading[]): number {
  const doubtful = new Set(darkRunOf(step, readings))
  const others = readings.filter((reading) => !doubtful.has(reading))
  if (others.length < FEWEST_OTHERS) return Number.POSITIVE_INFINITY

  const alike = others.filter((reading) => !isDark(step.bright, reading))
  const compared = new Set(alike.length < FEWEST_OTHERS ? others : alike)
  return steps.find(({ dark, bright }) => compared.has(dark) && compared.has(bright))?.slope ?? 0
}

function isBlack({ dark, bright }: Step): boolean {
  return Math.abs(dark.value) < BLACK * Math.abs(bright.value)
}

function darkRunOf({ dark, bright }: Step, readings: readonly Reading[]): Reading[] {
  const indices = dropoutAround(dark, [...readings, { ...bright, at: dark.at, index: -1 }])
  return readings.filter(({ index }) => indices.includes(index))
}

function stepBetween(one: Reading, other: Reading): Step {
  const [dark, bright] = Math.abs(one.value) < Math.abs(other.value) ? [one, other] : [other, one]
  const slope = Math.abs(one.value - other.value) / (apart(one, other) + SOFTENING)
  return { dark, bright, slope }
}

function isDark(reading: Reading, beside: Reading): boolean {
  return CONTRAST * Math.abs(reading.value) < Math.abs(beside.value)
}

function agreesWith(reading: Reading) {
  return (other: Reading) => !isDark(reading, other) && !isDark(other, reading)
}

function repeatsOf(reading: Reading | undefined, all: readonly Reading[]): Reading[] {
  return all.filter((other) => reading && other !== reading && apart(reading, other) < SAME_POINT)
}

function brightest(readings: readonly Reading[]): number | undefined {
  return readings.toSorted((a, b) => Math.abs(b.value) - Math.abs(a.value))[0]?.index
}

function apart(one: Reading, other: Reading): number {
  return Math.hypot(...one.at.map((value, axis) => value - (other.at[axis] ?? 0)))
}
