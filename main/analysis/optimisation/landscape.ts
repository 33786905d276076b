/** What the model believes of the unit cube, for drawing. */
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Vector } from './box.ts'
import { predict } from './gaussian-process.ts'
import type { Observation } from './readings.ts'
import { fitSurrogate, type Surrogate, type Tuning, unwarped } from './surrogate.ts'

const SLICE_POINTS = 81
export const MAP_SIDE = 33

/** The band holds 95% of the model's belief. */
const DEVIATIONS = 1.96

export const landscapeOffThread = offThread(import.meta.url, landscapeOf)

/** In the units of the readings. Null until two of them differ. */
export function landscapeOf(observations: readonly Observation[], tuning: Tuning | null) {
  const surrogate = fitSurrogate(observations, tuning)
  if (!surrogate) return null

  const { reading } = surrogate.best
  return {
    best: observations.indexOf(reading),
    slices: Array.from(reading.at, (_, axis) => sliceOf(surrogate, reading.at, axis)),
    map: reading.at.length === 2 ? mapOf(surrogate) : null,
  }
}

/** The band is made on the warped scale, so it may be wider on one side. */
function sliceOf({ process, warp }: Surrogate, through: Vector, axis: number) {
  return sharesOf(SLICE_POINTS).map((share) => {
    const { mean, deviation } = predict(process, through.with(axis, share))
    const at = (deviations: number) => warp.undo(mean + deviations * deviation)
    return { share, mean: at(0), low: at(-DEVIATIONS), high: at(DEVIATIONS) }
  })
}

/** Row by row, with the first axis along each row. */
function mapOf(surrogate: Surrogate) {
  const shares = sharesOf(MAP_SIDE)
  const places = shares.flatMap((y) => shares.map((x) => Float64Array.of(x, y)))
  return places.map((place) => unwarped(surrogate, predict(surrogate.process, place)))
}

function sharesOf(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index / (count - 1))
}
