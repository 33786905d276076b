/** What a console reads: an overview, and the changes that follow it or a run's pages. */
import { byKind } from '../../common/row-kinds.ts'
import type { Changes, Rows } from './rows.ts'
import type { Store } from './store.ts'

/** Bounds the time for which one batch holds the engine's thread. */
const BATCH_CHANGES = 1000

const APPROVED_BY_CALL = `SELECT id FROM runs WHERE policy ->> 'approval' = 'each-call'`

export const NO_ROWS = byKind<Rows>(() => [])

/** The next batch of changes. There are more if its `seq` is below the store's. */
export function changesAfter(store: Store, after: number): Changes {
  const seq = Math.min(store.seq, after + BATCH_CHANGES)
  const changed = 'id IN (SELECT row FROM changes WHERE seq > ? AND seq <= ? AND kind = ?)'

  return { seq, ...byKind<Rows>((kind) => store[kind].where(changed, after, seq, kind)) }
}

export function overviewOf(store: Store): Changes {
  const questions = store.questions.open()
  const askedAbout = questions.flatMap(({ call }) => (call === null ? [] : store.calls.get(call)))
  const started = store.calls.where(`endedAt IS NULL AND status = 'started'`)
  const runs = store.runs.where('true ORDER BY id')
  const latestCheckpoints = runs
    .filter(({ status }) => status === 'running')
    .flatMap(({ id }) => store.checkpoints.first('run = ? ORDER BY step DESC', id) ?? [])

  return {
    ...NO_ROWS,
    seq: store.seq,
    runs,
    checkpoints: latestCheckpoints,
    questions,
    grants: store.grants.where(`NOT lapsed AND run IN (${APPROVED_BY_CALL}) ORDER BY id`),
    calls: [...askedAbout, ...started],
    frames: store.frames.where('run IS NOT NULL ORDER BY id DESC LIMIT 1'),
  }
}
