import { setImmediate as yieldThread } from 'node:timers/promises'
import { NO_ROWS } from './feed.ts'
import { withChildren } from './lineage.ts'
import { readerOf } from './pages.ts'
import type { Changes, Rows } from './rows.ts'
import { BY_HAND } from './run-policy.ts'
import type { Store } from './store.ts'

const MOST_OWN_FRAMES = 2000

/** Of a series, only the first. */
const OWN_FRAMES = `${BY_HAND} AND NOT coalesce("index" ->> 'frame', 0) ORDER BY id DESC LIMIT ?`

/** What a map shows beyond a run's own record: the operator's frames, and its children's rows. */
export async function* mapRowsOf(
  store: Store,
  run: number | undefined,
): AsyncGenerator<Changes, void, void> {
  const page = (rows: Partial<Rows>) => ({ ...NO_ROWS, ...rows, seq: store.seq })
  yield page({ frames: store.frames.where(OWN_FRAMES, MOST_OWN_FRAMES) })

  const below = run === undefined ? [] : withChildren(store, store.runs.get(run)).slice(1)
  const segments = below.map(({ id }) => ({ run: id, before: Number.MAX_SAFE_INTEGER }))
  const olderFrames = readerOf(store.frames, segments)
  const olderMeasurements = readerOf(store.measurements, segments)

  for (;;) {
    await yieldThread()
    const [frames, measurements] = [olderFrames(), olderMeasurements()]
    if (frames.length + measurements.length === 0) return
    yield page({ frames, measurements })
  }
}
