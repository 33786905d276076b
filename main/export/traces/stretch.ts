/** The one place that says which rows of the record are spans, and when each begins and ends. */
import { withChildren } from '../../store/lineage.ts'
import type { ModelCall } from '../../store/message-records.ts'
import type { Call, CallStatus, Question, Run, RunEnding, RunStatus } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import type { Table } from '../../store/table.ts'

/** A row of the record as a stretch of time. It becomes a `Span` to be sent, or a `Bar` to be drawn. */
export type Stretch = Source & {
  /** The run that it lies within. Null for the top run. */
  readonly parent: number | null
  readonly startedAt: number
  /** Null while it lasts. */
  readonly endedAt: number | null
  readonly status: RunStatus | RunEnding | CallStatus | 'answered' | 'withdrawn'
}

type Source =
  | { readonly kind: 'run'; readonly row: Run }
  | { readonly kind: 'model'; readonly row: ModelCall }
  | { readonly kind: 'tool'; readonly row: Call }
  | { readonly kind: 'wait'; readonly row: Question }

export type SpanKind = Stretch['kind']

/** A run that a crash interrupted has not ended, and so keeps one span when it is resumed. */
const ENDED: readonly RunStatus[] = ['completed', 'failed', 'stopped', 'cancelled']

/** Bounds the time for which one batch holds the engine's thread. */
const BATCH_CHANGES = 500

/** A run and all below it, read a row at a time. Each run comes before what it holds. */
export function* stretchesOf(store: Store, top: Run): Generator<Stretch> {
  for (const run of withChildren(store, top)) {
    yield ofRun(run)
    for (const question of rowsOf(store, store.questions, run)) yield ofQuestion(question)
    for (const call of rowsOf(store, store.modelCalls, run)) yield ofModelCall(call)
    for (const call of rowsOf(store, store.calls, run)) yield* ofCall(call)
  }
}

/** Those that the next batch of changes touched. There are more if `seq` is below the store's. */
export function stretchesAfter(store: Store, after: number): { seq: number; stretches: Stretch[] } {
  const seq = Math.min(store.seq, after + BATCH_CHANGES)
  const isChanged = 'id IN (SELECT row FROM changes WHERE seq > ? AND seq <= ? AND kind = ?)'
  const changed = <Row extends { id: number }>(table: Table<Row>) =>
    table.where(isChanged, after, seq, table.name)

  const stretches = [
    ...changed(store.questions).map(ofQuestion),
    ...changed(store.modelCalls).map(ofModelCall),
    ...changed(store.calls).flatMap(ofCall),
    ...changed(store.runs).map(ofRun),
  ]
  return { seq, stretches }
}

/** The run that it is, or belongs to. */
export function runOf(stretch: Stretch): number {
  return stretch.kind === 'run' ? stretch.row.id : stretch.row.run
}

/** No query stays open between rows, since that would keep the engine from writing. */
function* rowsOf<Row extends { id: number }>(store: Store, table: Table<Row>, run: Run) {
  const select = store.sql<number>(`SELECT id FROM ${table.name} WHERE run = ? ORDER BY id`)
  for (const id of select.pluck().all(run.id)) yield table.get(id)
}

function ofRun(row: Run): Stretch {
  const { parent, status, createdAt: startedAt } = row
  const endedAt = ENDED.includes(status) ? row.updatedAt : null
  return { kind: 'run', row, parent, status: row.ending ?? status, startedAt, endedAt }
}

function ofModelCall(row: ModelCall): Stretch {
  const { run: parent, startedAt, endedAt } = row
  const status = row.error === null ? 'succeeded' : 'failed'
  return { kind: 'model', row, parent, status, startedAt, endedAt }
}

/** From when it was sent: the wait for approval is its question's. One never sent takes no time. */
function ofCall(row: Call): Stretch[] {
  const { run: parent, status, endedAt } = row
  const startedAt = row.startedAt ?? endedAt
  return startedAt === null ? [] : [{ kind: 'tool', row, parent, status, startedAt, endedAt }]
}

function ofQuestion(row: Question): Stretch {
  const status = row.status === 'open' ? 'waiting' : row.status
  return { kind: 'wait', row, parent: row.run, status, startedAt: row.at, endedAt: row.answeredAt }
}
