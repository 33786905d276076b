import type { PackedPoint } from '../../main/store/steps.ts'
import { api } from '../engine/api.ts'
import { type Measured, type Series, withPoints } from './series.ts'

/** The engine reads the next so many while the page takes in the last. */
const STEPS_AT_ONCE = 10_000

export async function loadSeries(run: number, signal?: AbortSignal): Promise<readonly Series[]> {
  const last = (await api.outline({ run }, { signal })).checkpoints[0]?.step ?? 0

  async function textFrom(from: number) {
    const to = from + STEPS_AT_ONCE > last ? Number.MAX_SAFE_INTEGER : from + STEPS_AT_ONCE
    return (await api.points({ run, from, to }, { signal })).text()
  }

  let series: readonly Series[] = []
  let coming = textFrom(0)
  for (let from = 0; from <= last; from += STEPS_AT_ONCE) {
    const text = await coming
    if (from + STEPS_AT_ONCE <= last) coming = textFrom(from + STEPS_AT_ONCE)
    series = withPoints(series, JSON.parse(text).map(unpacked))
  }
  return series
}

function unpacked([id, at, series, position, values, frame, mark]: PackedPoint): Measured {
  return { id, at, series, position, values, frame, mark }
}
