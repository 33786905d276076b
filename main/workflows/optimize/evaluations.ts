/** The points measured so far, which are rows of the series `optimize`. */
import { type Review, reviewReadings } from '../../analysis/optimisation/dropouts.ts'
import type { Prediction } from '../../analysis/optimisation/gaussian-process.ts'
import type { Observation } from '../../analysis/optimisation/readings.ts'
import type { Measurement } from '../../store/records.ts'
import type { Signal } from '../point.ts'
import { type Knob, type OptimizeRun, type Setting, toShare } from './knobs.ts'

/** The value is null if the reading failed or is not to be trusted. */
export type Evaluation = { readonly setting: Setting; readonly value: number | null }

type Aimed = { readonly input: Pick<OptimizeRun['input'], 'goal'> }

export const SERIES = 'optimize'

export function evaluationsOf(run: OptimizeRun): Evaluation[] {
  return run.measurements(SERIES).map(toEvaluation)
}

export function toEvaluation({ position, values, mark }: Measurement): Evaluation {
  return {
    setting: Object.fromEntries(position.map(({ name, value }) => [name, Number(value)])),
    value: mark === null ? Number(values[0]?.value) : null,
  }
}

/** The search climbs, so a measure to be minimised is turned over. Turning it again undoes that. */
export function upward(run: Aimed, value: number): number {
  return run.input.goal === 'max' ? value : -value
}

export function observationsOf(
  run: Aimed,
  knobs: readonly Pick<Knob, 'id' | 'range'>[],
  evaluations: readonly Evaluation[],
): Observation[] {
  return evaluations.map(({ setting, value }) => ({
    at: new Float64Array(knobs.map((knob) => toShare(knob, Number(setting[knob.id])))),
    value: value === null ? null : upward(run, value),
  }))
}

/** The evaluations that a model may go by, and what is to be made of the rest. */
export function reviewed(
  run: Aimed,
  knobs: readonly Pick<Knob, 'id' | 'range'>[],
  evaluations: readonly Evaluation[],
): Review & { readonly trusted: Evaluation[] } {
  const review = reviewReadings(observationsOf(run, knobs, evaluations))
  const doubted = new Set([...review.dropouts, ...review.spikes, review.suspect])
  return { ...review, trusted: evaluations.filter((_, index) => !doubted.has(index)) }
}

/**
 * The position is the targets, which the readbacks confirmed. Sending them again repeats the
 * point, and a stage with coarse steps doesn't make new points look like old ones.
 */
export function recordEvaluation(
  run: OptimizeRun,
  earlier: readonly Evaluation[],
  point: { setting: Setting; measured: Signal; prediction: Prediction | undefined },
): void {
  const { flaw, frame, beside = [], ...quantity } = point.measured
  const { unit, value } = quantity
  const readings = [...earlier.map((each) => each.value), flaw ? null : value]
  const trusted = readings.filter((reading) => typeof reading === 'number')

  const values = [
    quantity,
    {
      name: 'best so far',
      unit,
      value: trusted.length > 0 ? Math[run.input.goal](...trusted) : null,
    },
  ]
  if (point.prediction) {
    const { mean, deviation } = point.prediction
    values.push({ name: 'predicted', unit, value: upward(run, mean) })
    values.push({ name: 'uncertainty', unit, value: deviation })
  }
  values.push(...beside)

  const position = Object.entries(point.setting).map(([id, target]) => {
    return { name: id, unit: run.lab.parameter(id).unit, value: target }
  })
  run.record({ series: SERIES, position, values, frame: frame ?? null, mark: flaw ?? null })
}
