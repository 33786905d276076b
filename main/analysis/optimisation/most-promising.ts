import type { Random } from '../../../common/random.ts'
import { anywhereIn, type Box, clampInto, type Vector } from './box.ts'
import { costAt, promiseAt } from './expected-improvement.ts'
import { minimise } from './minimise.ts'
import type { Surrogate } from './surrogate.ts'

/** `promise` is the logarithm of the expected improvement. */
export type Candidate = { readonly at: Vector; readonly promise: number }

const SAMPLES = 150
const CLIMBS = 3

/** In length scales. */
const NEIGHBOURHOOD = 0.2

const EFFORT = { firstStep: 0.01, iterations: 25, tolerance: 1e-3 }

/**
 * Local maxima of the expected improvement in a box. Samples near the best point would crowd out
 * those from everywhere, so each kind has its own climbs.
 */
export function mostPromising(surrogate: Surrogate, box: Box, random: Random): Candidate[] {
  const samplers = [
    () => anywhereIn(box, random),
    () => clampInto(box, nearBest(surrogate, random)),
  ]

  return samplers
    .flatMap((sampler) => bestSamples(surrogate, sampler))
    .map((start) => minimise((at) => costAt(surrogate, at), start.at, box, EFFORT))
    .map(({ at, value }) => ({ at, promise: -value }))
}

export function mostPromisingNearBest(surrogate: Surrogate, random: Random): Candidate[] {
  const box = Array.from(surrogate.best.reading.at, (value, axis) => {
    const radius = NEIGHBOURHOOD * Math.min(1, surrogate.process.lengths[axis] ?? 1)
    return [Math.max(0, value - radius), Math.min(1, value + radius)] as const
  })
  return mostPromising(surrogate, box, random)
}

export function topPromise(candidates: readonly Candidate[]): number {
  return Math.max(...candidates.map(({ promise }) => promise))
}

function bestSamples(surrogate: Surrogate, sampler: () => Vector): Candidate[] {
  return Array.from({ length: SAMPLES }, sampler)
    .map((at) => ({ at, promise: promiseAt(surrogate, at) }))
    .sort((a, b) => b.promise - a.promise)
    .slice(0, CLIMBS)
}

/** From a few thousandths of a length scale away, up to one. */
function nearBest({ best, process }: Surrogate, random: Random): Vector {
  const radius = 10 ** random.between(-2.5, 0)
  return best.reading.at.map((value, axis) => {
    return value + random.between(-radius, radius) * Math.min(1, process.lengths[axis] ?? 1)
  })
}
