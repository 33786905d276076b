import { highest, type Vector } from './box.ts'
import { fitKernel, kernelOf, usualLogs } from './fit-kernel.ts'
import {
  condition,
  type Kernel,
  type Prediction,
  type Process,
  predict,
} from './gaussian-process.ts'
import { type Observation, type Reading, thinned, usableReadings } from './readings.ts'

type Estimate = Prediction & { readonly reading: Reading }

/** What a fit found, and so where the next one starts. */
export type Tuning = { readonly warp: number; readonly logs: number[] }

export type Surrogate = {
  /** Models the warped readings. */
  readonly process: Process
  readonly warp: Warp
  readonly tuning: Tuning
  /** False while the readings could as well be noise, as before a narrow peak has been met. */
  readonly isSignal: boolean
  /** The reading with the highest mean, which under noise need not be the highest reading. */
  readonly best: Estimate
  /** All the readings, by their means from the highest. */
  readonly ranking: readonly Estimate[]
}

/** In nats for each decade: a warp must earn its place. */
const WARP_COST = 1

/** By how many nats a model must beat pure noise. */
const SIGNAL = 2

/**
 * Readings are seldom Gaussian: a beam is a narrow peak on a floor, and a spot size is a valley
 * between huge walls. On a logarithmic scale, both are smooth hills.
 */
interface Warp {
  apply(reading: number): number
  undo(warped: number): number
  /** The derivative of `apply`, times the span of the readings. */
  stretch(reading: number): number
}

const STRONGEST_WARP = 4

/** Undefined until two readings differ. */
export function fitSurrogate(
  observations: readonly Observation[],
  earlier: Tuning | null,
): Surrogate | undefined {
  const readings = usableReadings(observations)
  const values = readings.map(({ value }) => value)
  const [low, high] = [Math.min(...values), Math.max(...values)]
  if (!(low < high)) return undefined

  const sample = thinned(readings)
  const { tuning, evidence } = tune(sample, earlier, (strength) => warpOf(strength, low, high))
  const isSignal = evidence > evidenceOfNoise(sample, high - low) + SIGNAL

  const warp = warpOf(tuning.warp, low, high)
  const warped = readings.map(({ at, value }) => ({ at, value: warp.apply(value) }))
  const measured = conditionOn(warped, kernelOf(new Float64Array(tuning.logs)))

  const predictions = readings.map((reading) => ({ reading, ...predict(measured, reading.at) }))
  const best = highest(predictions, ({ mean }) => mean)
  const ranking = predictions.toSorted((a, b) => b.mean - a.mean)

  const usable = new Set<Observation>(readings)
  const failed = observations.filter((each) => !usable.has(each))
  const guesses = failed.map(({ at }) => ({ at, value: pessimistic(measured, at, best.mean) }))
  const process = failed.length > 0 ? conditionOn([...warped, ...guesses], measured) : measured
  return { process, warp, tuning, best, ranking, isSignal }
}

/** A prediction in the units of the readings. */
export function unwarped({ warp }: Surrogate, { mean, deviation }: Prediction): Prediction {
  const spread = warp.undo(mean + deviation) - warp.undo(mean - deviation)
  return { mean: warp.undo(mean), deviation: spread / 2 }
}

/** Tries the earlier warp and its neighbours from the earlier kernel, and one fresh start. */
function tune(readings: Reading[], earlier: Tuning | null, warpBy: (strength: number) => Warp) {
  const points = readings.map(({ at }) => at)
  const usual = usualLogs(points[0]?.length ?? 0)
  const strength = earlier?.warp ?? 0
  const warm = earlier ? new Float64Array(earlier.logs) : usual

  function fit(strength: number, start: Vector) {
    const warp = warpBy(strength)
    const values = new Float64Array(readings.map(({ value }) => warp.apply(value)))
    const { logs, misfit } = fitKernel(points, values, start)

    const stretch = readings.reduce((sum, { value }) => sum + Math.log(warp.stretch(value)), 0)
    const evidence = stretch - misfit - WARP_COST * Math.abs(strength)
    return { tuning: { warp: strength, logs: [...logs] }, evidence }
  }

  const nearby = [strength, strength - 1, strength + 1]
  const fits = nearby
    .filter((each) => Math.abs(each) <= STRONGEST_WARP)
    .map((each) => fit(each, warm))
  return highest([...fits, fit(0, usual)], ({ evidence }) => evidence)
}

/** The evidence for readings that are independent and Gaussian, on the scale that `tune` uses. */
function evidenceOfNoise(readings: readonly Reading[], span: number): number {
  const mean = readings.reduce((sum, { value }) => sum + value, 0) / readings.length
  const squares = readings.reduce((sum, { value }) => sum + ((value - mean) / span) ** 2, 0)
  return (-readings.length * Math.log(squares / readings.length)) / 2
}

/**
 * Stands in for a failed reading. Far from good readings it is poor, which keeps the search out of
 * a dead region. Among them it is what they imply, so that one glitch doesn't hide the peak.
 */
function pessimistic(process: Process, at: Vector, best: number): number {
  const { mean, deviation } = predict(process, at)
  return Math.min(mean, best) - 2 * deviation
}

/** Adds noise until the points can be told apart. */
function conditionOn(readings: readonly Reading[], { lengths, noise }: Kernel): Process {
  const points = readings.map(({ at }) => at)
  const values = new Float64Array(readings.map(({ value }) => value))
  const process = condition(points, values, { lengths, noise })
  return process ?? conditionOn(readings, { lengths, noise: noise * 10 })
}

/**
 * An increasing map for readings from `low` to `high`. A strength of 0 is linear. A positive one
 * spreads the lowest readings over that many decades, and a negative one the highest.
 */
function warpOf(strength: number, low: number, high: number): Warp {
  const span = high - low
  if (strength === 0) {
    return {
      apply: (reading) => (reading - low) / span,
      undo: (warped) => low + warped * span,
      stretch: () => 1,
    }
  }

  const sign = Math.sign(strength)
  const end = sign > 0 ? low : high
  const offset = 10 ** -Math.abs(strength)
  const fromEnd = (reading: number) => (sign * (reading - end)) / span + offset

  return {
    apply: (reading) => sign * Math.log(fromEnd(reading)),
    undo: (warped) => end + sign * span * (Math.exp(sign * warped) - offset),
    stretch: (reading) => 1 / fromEnd(reading),
  }
}
