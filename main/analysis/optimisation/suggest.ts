/** Bayesian optimisation in the unit cube, toward higher values. Each call is a pure function. */
import { type Random, seededRandom } from '../../../common/random.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { type Box, clampInto, clearance, unitBox, type Vector } from './box.ts'
import { type Prediction, predict } from './gaussian-process.ts'
import {
  type Candidate,
  mostPromising,
  mostPromisingNearBest,
  topPromise,
} from './most-promising.ts'
import type { Observation } from './readings.ts'
import { inAGap, openingDesign } from './space-filling.ts'
import { fitSurrogate, type Surrogate, type Tuning, unwarped } from './surrogate.ts'

export type Search = {
  /** Oldest first, and at least one. */
  readonly observations: readonly Observation[]
  /** The part of the cube that the next point may be in. */
  readonly reach: Box
  readonly budget: number
  readonly seed: number
  /** In the units of the readings. */
  readonly minGain?: number
  readonly tuning: Tuning | null
}

export type Suggestion = {
  readonly at: number[]
  /** Null until there is one. */
  readonly model: {
    readonly prediction: Prediction
    /** Whether no point at all is expected to improve on the best by enough to matter. */
    readonly isNegligible: boolean
    readonly tuning: Tuning
  } | null
}

/** A point that is nearer than this to an earlier one is not new. */
const SAME_POINT = 1e-5

/** Expected improvements, as logarithms, on the warped scale. */
const NEARLY_CLIMBED = Math.log(3e-3)
const NEGLIGIBLE = Math.log(1e-4)

const MOST_RIVALS = 3

/** In length scales. */
const APART = 1

export const suggestOffThread = offThread(import.meta.url, suggest)
export const recommendOffThread = offThread(import.meta.url, recommend)

export function suggest(search: Search): Suggestion {
  const { observations, reach } = search
  const cube = unitBox(reach.length)
  const random = seededRandom('suggestion', search.seed, observations.length)
  const taken = observations.map(({ at }) => at)

  const firstNew = (points: readonly Vector[]) => {
    return (
      points.find((point) => clearance(point, taken) > SAME_POINT) ?? inAGap(reach, taken, random)
    )
  }
  const opening = openingPoint(search)
  const surrogate = opening ? undefined : fitSurrogate(observations, search.tuning)
  const filler = clampInto(reach, opening ?? inAGap(cube, taken, random))
  if (!surrogate) return { at: [...firstNew([filler])], model: null }

  const peaks = mostPromising(surrogate, cube, random)
  const isExploring = !surrogate.isSignal && observations.length % 2 === 1
  const at = firstNew(isExploring ? [filler] : preferences(search, surrogate, peaks, random))

  const prediction = unwarped(surrogate, predict(surrogate.process, at))
  const isNegligible =
    surrogate.isSignal && isTooLittle(surrogate, topPromise(peaks), search.minGain)
  return { at: [...at], model: { prediction, isNegligible, tuning: surrogate.tuning } }
}

/** The best of the measured points by the model. Null if no two readings differ. */
export function recommend(observations: readonly Observation[], tuning: Tuning | null) {
  const surrogate = fitSurrogate(observations, tuning)
  if (!surrogate) return null

  const { best } = surrogate
  return { index: observations.indexOf(best.reading), ...unwarped(surrogate, best) }
}

function openingPoint({ observations, reach, budget, seed }: Search): Vector | undefined {
  const [first] = observations
  const count = Math.min(2 * reach.length + 1, Math.ceil(budget / 3))
  if (!first || observations.length > count) return undefined

  return openingDesign(first.at, count, seededRandom('opening', seed))[observations.length - 1]
}

/**
 * Expected improvement alone neither finishes a hill nor leaves it. So later in the search, every
 * other point stays near the best, and once that hill is climbed the next best gets three in four.
 */
function preferences(search: Search, surrogate: Surrogate, peaks: Candidate[], random: Random) {
  const { observations, reach, budget } = search
  const count = observations.length
  const isLate = surrogate.isSignal && count >= Math.min(budget / 2, 6 * reach.length)
  if (!isLate) return withinReach(surrogate, peaks, reach, random)

  const nearby = mostPromisingNearBest(surrogate, random)
  const hasPointsToSpare = budget - count > 2 * reach.length && count % 4 !== 1

  if (hasPointsToSpare && topPromise(nearby) < NEARLY_CLIMBED) {
    for (const rival of rivalsOf(surrogate)) {
      const climbs = mostPromisingNearBest(rival, random)
      if (topPromise(climbs) > NEARLY_CLIMBED) return withinReach(rival, climbs, reach, random)
    }
  }
  return withinReach(surrogate, count % 2 === 1 ? nearby : peaks, reach, random)
}

/**
 * Points in reach, the most promising first. A step toward a goal that is out of reach has the
 * goal's promise, shared among the steps that it takes to get there.
 */
function withinReach(surrogate: Surrogate, goals: Candidate[], reach: Box, random: Random) {
  const steps = goals.map(({ at, promise }) => {
    const nearest = clampInto(reach, at)
    const further = reach.map(([low, high], axis) => {
      return Math.abs((at[axis] ?? 0) - (nearest[axis] ?? 0)) / ((high - low) / 2)
    })
    return { at: nearest, promise: promise - Math.log1p(Math.max(...further)) }
  })

  const isCutShort = topPromise(steps) < topPromise(goals)
  const options = isCutShort ? [...steps, ...mostPromising(surrogate, reach, random)] : steps
  return options.sort((a, b) => b.promise - a.promise).map(({ at }) => at)
}

function isTooLittle({ warp, best }: Surrogate, promise: number, minGain?: number): boolean {
  if (minGain === undefined) return promise < NEGLIGIBLE
  return warp.undo(best.mean + Math.exp(promise)) - warp.undo(best.mean) < minGain
}

/** The model as seen from the tops of other hills: good points with no better one near them. */
function rivalsOf(surrogate: Surrogate): Surrogate[] {
  const { ranking, process } = surrogate
  const places = ranking.map(({ reading }) => {
    return reading.at.map((value, axis) => value / (process.lengths[axis] ?? 1))
  })

  const standsAlone = (rank: number) => {
    const place = places[rank]
    return rank > 0 && place && clearance(place, places.slice(0, rank)) > APART
  }
  const tops = ranking.filter((_, rank) => standsAlone(rank))
  return tops.slice(0, MOST_RIVALS).map((best) => ({ ...surrogate, best }))
}
