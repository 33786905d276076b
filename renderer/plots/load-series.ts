import type { PackedPoint } from '../../main/store/steps.ts'
import { api } from '../engine/api.ts'
import { type Measured, type Series, withPoints } from './series.ts'

const STEPS_AT_ONCE = 10_000

/** The engine reads on while the page takes in what has come. More would leave Stop no connection. */
const AHEAD = 3

export async function loadSeries(run: number, signal?: AbortSignal): Promise<readonly Series[]> {
  const last = (await api.outline({ run }, { signal })).checkpoints[0]?.step ?? 0

  async function textFrom(from: number) {
    const to = from + STEPS_AT_ONCE > last ? Number.MAX_SAFE_INTEGER : from + STEPS_AT_ONCE
    return (await api.points({ run, from, to }, { signal })).text()
  }

  const starts = Array.from(
    { length: Math.floor(last / STEPS_AT_ONCE) + 1 },
    (_, at) => at * STEPS_AT_ONCE,
  )
  const coming = starts.splice(0, AHEAD).map(textFrom)
  let series: readonly Series[] = []

  for (let text = coming.shift(); text; text = coming.shift()) {
    // Those ahead fail with it, as when the run is left, and one failure is enough to tell.
    for (const later of coming) later.catch(() => {})
    series = withPoints(series, JSON.parse(await text).map(unpacked))
    coming.push(...starts.splice(0, 1).map(textFrom))
  }
  return series
}

function unpacked([id, at, series, position, values, frame, mark]: PackedPoint): Measured {
  return { id, at, series, position, values, frame, mark }
}
