/** A run's fit as two more tables, its numbers and its curve, for the CSV files and NeXus. */
import { fitIn } from '../../common/scan-fit.ts'
import { IN_SEGMENT, type Segment } from '../store/lineage.ts'
import type { Measurement, Quantity, Run } from '../store/records.ts'
import type { Store } from '../store/store.ts'

type Whole = { readonly run: Run; readonly segments: readonly Segment[] }

export const FIT_SERIES = { numbers: 'fit', curve: 'fitted curve' }

export function pointsOfFit(store: Store, { run, segments }: Whole): Measurement[] {
  const fit = fitIn(run)
  if (!fit) return []

  // Any point has the names and the units of the axis and the signal.
  const [point] = segments.flatMap((segment) => store.measurements.first(IN_SEGMENT, segment) ?? [])
  const axis = point?.position[0]
  const signal = point?.values.find(({ name }) => name === fit.signal)
  if (!point || !axis || !signal) return []

  const of = ({ name, unit }: Quantity, value: number) => ({ name, unit, value })
  const numbers = [
    { name: 'signal', unit: '', value: fit.signal },
    { name: 'shape', unit: '', value: fit.shape },
    { name: 'reliable', unit: '', value: String(fit.reliable) },
    { name: 'centre', unit: axis.unit, value: fit.centre, error: fit.centreError ?? undefined },
    { name: 'fwhm', unit: axis.unit, value: fit.fwhm, error: fit.fwhmError },
    { name: 'height', unit: signal.unit, value: fit.height ?? null },
  ]

  const row = { ...point, run: run.id, at: run.updatedAt, frame: null, mark: null }
  return [
    { ...row, series: FIT_SERIES.numbers, position: [], values: numbers, mark: fit.reason ?? null },
    ...fit.curve.map(({ x, y }) => {
      return { ...row, series: FIT_SERIES.curve, position: [of(axis, x)], values: [of(signal, y)] }
    }),
  ]
}
