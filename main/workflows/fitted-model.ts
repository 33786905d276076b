/** What a run's model makes of its measurements so far, for the console to draw. */

import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import type { Fit, GridAxis } from '../../common/presentation-schema.ts'
import { reconstruct } from '../analysis/adaptive/adapt.ts'
import { landscapeOffThread, MAP_SIDE } from '../analysis/optimisation/landscape.ts'
import { lineageOf, rowsIn } from '../store/lineage.ts'
import type { Measurement } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { toVisit } from './adaptive-scan/adaptive-scan.ts'
import { observationsOf, toEvaluation, upward } from './optimize/evaluations.ts'

/** `low` and `high` bound a 95% band. */
export type Estimate = {
  readonly x: number
  readonly y: number
  readonly low?: number
  readonly high?: number
}

export type FittedModel = {
  /** The measurement that the model thinks best, through which the slices pass. */
  readonly best: number | null
  /** One for each parameter, in the order of a measurement's position. */
  readonly slices: readonly (readonly Estimate[])[]
  /** Of two parameters, row by row from the low end of each. */
  readonly map: {
    readonly x: GridAxis
    readonly y: GridAxis
    readonly mean: readonly number[]
    readonly deviation: readonly number[]
  } | null
}

type Surface = Extract<Fit, { kind: 'surface' }>

const Tuned = z.object({ tuning: z.object({ warp: z.int(), logs: z.array(z.number()) }) })

/** Null for a run with no model, or none yet. All who watch one run share each fit. */
export function modelFitter(store: Store): (run: number) => Promise<FittedModel | null> {
  const fits = new LRUCache<string, Promise<FittedModel | null>>({ max: 8 })

  return (id) => {
    const { fit } = store.runs.get(id).presentation
    if (!fit) return Promise.resolve(null)

    const measurements = rowsIn(store.measurements, lineageOf(store, id))
    const key = `${id} ${measurements.length}`
    const fitted =
      fits.get(key) ??
      (fit.kind === 'curve'
        ? fitCurve(measurements)
        : fitSurface(measurements, fit, tuningOf(store, id)))
    fits.set(key, fitted)
    return fitted
  }
}

async function fitCurve(measurements: readonly Measurement[]): Promise<FittedModel | null> {
  const { curve } = await reconstruct(measurements.map(toVisit))
  const slice = curve.x.map((x, index) => ({ x, y: Number(curve.y[index]) }))
  return slice.length > 1 ? { best: null, slices: [slice], map: null } : null
}

/** Starting from the search's own tuning finds the model that it is steering by. */
function tuningOf(store: Store, run: number) {
  const [checkpoint] = store.checkpoints.where('run = ? ORDER BY id DESC LIMIT 1', run)
  return Tuned.safeParse(checkpoint?.state).data?.tuning ?? null
}

async function fitSurface(
  measurements: readonly Measurement[],
  input: Surface,
  tuning: ReturnType<typeof tuningOf>,
) {
  const knobs = Object.entries(input.ranges).map(([id, range]) => ({ id, range }))
  const observations = observationsOf({ input }, knobs, measurements.map(toEvaluation))
  const landscape = await landscapeOffThread(observations, tuning)
  if (!landscape) return null

  const real = (value: number) => upward({ input }, value)
  const axes = knobs.map(({ id, range: [from, to] }) => ({
    parameter: id,
    from,
    to,
    points: MAP_SIDE,
  }))

  const slices = axes.map(({ from, to }, axis) =>
    (landscape.slices[axis] ?? []).map(({ share, mean, low, high }) => {
      const ends = [real(low), real(high)]
      const x = from + share * (to - from)
      return { x, y: real(mean), low: Math.min(...ends), high: Math.max(...ends) }
    }),
  )

  const [x, y] = axes
  const mean = landscape.map?.map((cell) => real(cell.mean))
  const deviation = landscape.map?.map((cell) => cell.deviation)
  const map = x && y && mean && deviation ? { x, y, mean, deviation } : null
  return { best: measurements[landscape.best]?.id ?? null, slices, map }
}
