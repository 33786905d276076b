import { api } from '../engine/api.ts'
import { type Series, withPoints } from './series.ts'

export async function loadSeries(run: number, signal?: AbortSignal): Promise<readonly Series[]> {
  let series: readonly Series[] = []
  for await (const page of await api.rows({ run, kinds: ['measurements'] }, { signal })) {
    series = withPoints(series, page.measurements)
  }
  return series
}
