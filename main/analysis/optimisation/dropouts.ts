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
  /** Readings that were far too high, and didn't come again while the signal was there. */
  readonly spikes: readonly number[]
  /** A reading that is in doubt, and has yet to be taken again. */
  readonly suspect?: number
  /** The reading to take again next. */
  readonly retake?: number
  /** For how many of the latest readings the signal has been away. */
  readonly awayFor: number
}

type Reading = { readonly index: number; readonly at: Vector; readonly value: number }
type Step = { readonly dark: Reading; readonly bright: Reading; readonly slope: number }
type Despiked = {
  readonly all: readonly Reading[]
  readonly spikes: readonly number[]
  readonly spikeTest?: Reading
}

/** A reading is dark beside one that is this many times as far from zero, so that half is dark. */
const CONTRAST = 1.75

/** A step is suspect if it is this many times as steep as any between the other readings. */
const STEEPER = 2

/** Added to every distance, so that noise between two near points is no cliff. */
const SOFTENING = 0.015

/** A reading under this share of the brightest may be noise. */
const STRONG = 0.3

/** Two readings are of one value if they differ by less than this share of it. */
const CLOSE = 0.25

const ABOVE_SCATTER = 3
const NOISY = 0.15
const BLACK = 0.1
const NEAR = 0.015
const SAME_POINT = 1e-6
const FEWEST_OTHERS = 3

/** Points are in the unit cube, oldest first, and their values as measured or turned over. */
export function reviewReadings(observations: readonly Observation[]): Review {
  const { all, spikes, spikeTest } = withoutSpikes(
    observations.flatMap(({ at, value }, index) => (value === null ? [] : [{ index, at, value }])),
  )
  if (isMereNoise(all)) return { dropouts: new Set(), spikes, awayFor: 0 }

  const disproved = all.flatMap((reading) =>
    darkRunAround(reading, proofAgainst(reading, all), all),
  )
  const dropouts = new Set(disproved.map(({ index }) => index))
  const kept = all.filter(({ index }) => !dropouts.has(index))
  const awayFor = all.length - 1 - all.findLastIndex(({ index }) => !dropouts.has(index))

  const found = { dropouts, spikes, awayFor }
  if (spikeTest) return { ...found, retake: spikeTest.index }
  if (awayFor > 0) return { ...found, retake: lookout(repeatsOf(all.at(-1), kept), kept)?.index }
  return { ...found, ...doubtAmong(kept) }
}

/** Whether one point has read on both sides of zero, and not far short of the brightest reading. */
function isMereNoise(readings: readonly Reading[]): boolean {
  const least = NOISY * Math.abs(brightest(readings)?.value ?? 0)
  return readings.some((one) => {
    return one.value > least && repeatsOf(one, readings).some(({ value }) => value < -least)
  })
}

function doubtAmong(readings: readonly Reading[]): Pick<Review, 'suspect' | 'retake'> {
  const step = disputedStep(readings) ?? suspectStep(readings)
  if (!step) return { retake: loneBest(readings)?.index }

  // While the signal may still be away, a repeat would only confirm the dropout.
  const latest = readings.at(-1) ?? step.dark
  const isLit = !isDark(latest, step.bright) || repeatsOf(latest, readings).some(agreesWith(latest))
  const retake = isLit && latest !== step.dark ? step.dark : lookout([step.bright], readings)
  return { suspect: step.dark.index, retake: retake?.index }
}

/** Where to look whether the signal is there: at one of these, unless they may be mere noise. */
function lookout(near: readonly Reading[], all: readonly Reading[]): Reading | undefined {
  return brightest(near.filter((reading) => isStrong(reading, all))) ?? brightest(all)
}

/** Noise about zero is also dark beside itself, so a weak repeat must be borne out by another. */
function proofAgainst(reading: Reading, all: readonly Reading[]): Reading | undefined {
  const repeats = repeatsOf(reading, all)
  const brighter = repeats.filter(
    (one) => isDark(reading, one) && standsOut(one, [reading, ...repeats]),
  )
  return brighter.find((one) => {
    return isStrong(one, all) || brighter.some((other) => other !== one && isClose(one, other))
  })
}

/** Where there is only noise, the dark readings of a point scatter about as far as its bright one. */
function standsOut(bright: Reading, repeats: readonly Reading[]): boolean {
  const dark = repeats.filter((each) => isDark(each, bright)).map(({ value }) => value)
  const scatter = Math.max(...dark) - Math.min(...dark)
  return dark.every((value) => Math.abs(bright.value - value) > ABOVE_SCATTER * scatter)
}

/** Two readings of one point that a third has yet to decide between. */
function disputedStep(readings: readonly Reading[]): Step | undefined {
  for (const dark of readings) {
    const [bright, third] = repeatsOf(dark, readings)
    if (bright && !third && isDark(dark, bright)) return stepBetween(dark, bright)
  }
  return undefined
}

/**
 * The brightest reading is a spike, and not the last before a dropout, if it doesn't come again
 * just after another point has read as it did before. `spikeTest` is the next reading that this needs.
 */
function withoutSpikes(all: readonly Reading[], spikes: readonly number[] = []): Despiked {
  const top = brightest(all)
  const repeats = repeatsOf(top, all)
  const [first] = repeats.filter(({ index }) => index > (top?.index ?? 0))
  if (!top || !first || !repeats.every((each) => isDark(each, top))) return { all, spikes }

  const before = all.filter((each) => each.index < first.index && apart(each, top) >= SAME_POINT)
  const witness = brightest(before)
  const isDarkAnyway = (one: Reading) => isBlack(one, top) && !before.some((b) => isBlack(b, one))
  if (!witness || isDarkAnyway(witness)) return { all, spikes }

  const since = repeatsOf(witness, all).filter(({ index }) => index > first.index)
  if (since.length === 0) return { all, spikes, spikeTest: witness }

  const proof = since.find((each) => isClose(each, witness))
  if (!proof) return { all, spikes }
  if (!repeats.some(({ index }) => index > proof.index)) return { all, spikes, spikeTest: top }

  const others = all.filter((each) => each !== top)
  return withoutSpikes(others, [...spikes, top.index])
}

/** The best reading, if the search has since found nothing like it, and not taken it again. */
function loneBest(readings: readonly Reading[]): Reading | undefined {
  const top = brightest(readings)
  if (!top || top.value < 0 || repeatsOf(top, readings).length > 0) return undefined

  const isOld = readings.length - readings.indexOf(top) > FEWEST_OTHERS
  return isOld && readings.every((each) => each === top || isDark(each, top)) ? top : undefined
}

/** A false reading, and the unbroken run of dark ones that it is in. `lit` is what it should have read. */
function darkRunAround(reading: Reading, lit: Reading | undefined, all: readonly Reading[]) {
  if (!lit) return []

  // A valley's floor is far below its walls, and is not dark for that.
  const sizes = all.map(({ value }) => Math.abs(value)).sort((a, b) => a - b)
  const usual = reading.value > lit.value ? (sizes[sizes.length >> 1] ?? 0) : Infinity
  const [dark, bright] = [Math.abs(reading.value), Math.abs(lit.value)]
  const level = Math.min(1.5 * dark + 0.05 * Math.min(bright, usual), (dark + bright) / 2)
  const isLit = ({ value }: Reading) => Math.abs(value) > level
  const place = all.indexOf(reading)
  const first = all.findLastIndex((each, index) => index < place && isLit(each)) + 1
  const after = all.findIndex((each, index) => index > place && isLit(each))
  return all.slice(first, after < 0 ? undefined : after)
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
  const atBest = cliffs.filter(isAtBest)

  // In a valley, the steepest step is to a wall, which is as steep from any other reading.
  const [shortest] = atBest.toSorted((a, b) => apart(a.dark, a.bright) - apart(b.dark, b.bright))
  const isSheer = ({ dark, bright }: Step) => isBlack(dark, bright) || apart(dark, bright) < NEAR

  return [atBest[0], shortest && isSheer(shortest) ? shortest : undefined, cliffs[0]].find(
    (step) => {
      if (!step || repeatsOf(step.dark, readings).length > 0) return false

      // The search can't get past a false reading beside its best, so less is needed to doubt one.
      const isOld = readings.length - readings.indexOf(step.dark) > FEWEST_OTHERS
      const isBlocking = isOld && isAtBest(step) && isBlack(step.dark, step.bright)
      return step.slope > (isBlocking ? 1 : STEEPER) * usualSlope(step, steps, readings)
    },
  )
}

/** The steepest slope among readings of about a step's height, but for those as doubtful as its foot. */
function usualSlope(step: Step, steps: readonly Step[], readings: readonly Reading[]): number {
  const doubtful = new Set(darkRunAround(step.dark, step.bright, readings))
  const others = readings.filter((reading) => !doubtful.has(reading))
  if (others.length < FEWEST_OTHERS) return Number.POSITIVE_INFINITY

  const alike = others.filter((reading) => !isDark(step.bright, reading))
  const compared = new Set(alike.length < FEWEST_OTHERS ? others : alike)
  return steps.find(({ dark, bright }) => compared.has(dark) && compared.has(bright))?.slope ?? 0
}

function isBlack(reading: Reading, beside: Reading): boolean {
  return Math.abs(reading.value) < BLACK * Math.abs(beside.value)
}

function isStrong({ value }: Reading, all: readonly Reading[]): boolean {
  return all.every((other) => Math.abs(value) >= STRONG * Math.abs(other.value))
}

function isClose(one: Reading, other: Reading): boolean {
  return Math.abs(one.value - other.value) < CLOSE * Math.abs(other.value)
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

function brightest(readings: readonly Reading[]): Reading | undefined {
  return readings.toSorted((a, b) => Math.abs(b.value) - Math.abs(a.value))[0]
}

function apart(one: Reading, other: Reading): number {
  return Math.hypot(...one.at.map((value, axis) => value - (other.at[axis] ?? 0)))
}
