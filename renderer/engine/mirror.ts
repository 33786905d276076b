/** A copy of some of the rows that the console has been sent. */
import type { Rows } from '../../main/store/rows.ts'
import { Table } from './table.ts'

export type { Table }

export type Mirror = { readonly [Name in keyof Rows]: Table<Rows[Name][number]> }

/** Some kinds of row, current up to sequence number `seq`. */
export type Batch = Partial<Rows> & { readonly seq: number }

export const emptyMirror: Mirror = {
  runs: new Table(),
  checkpoints: new Table(),
  messages: new Table(),
  inbox: new Table(),
  calls: new Table(),
  questions: new Table(),
  grants: new Table(),
  measurements: new Table(),
  frames: new Table(),
  remarks: new Table(),
  boardWrites: new Table(),
}

/**
 * Snapshots and the feed overtake one another, so the later copy wins, not the last to arrive.
 * With no rows it is the same mirror.
 */
export function merge(mirror: Mirror, batches: readonly Batch[]): Mirror {
  if (!batches.some(hasRows)) return mirror

  function merged<Row extends { id: number }>(
    table: Table<Row>,
    pick: (batch: Batch) => readonly Row[] | undefined,
  ) {
    const held = (batch: Batch) => pick(batch)?.map((row) => ({ ...row, asOf: batch.seq })) ?? []
    return table.with(batches.flatMap(held))
  }

  return {
    runs: merged(mirror.runs, (rows) => rows.runs),
    checkpoints: merged(mirror.checkpoints, (rows) => rows.checkpoints),
    messages: merged(mirror.messages, (rows) => rows.messages),
    inbox: merged(mirror.inbox, (rows) => rows.inbox),
    calls: merged(mirror.calls, (rows) => rows.calls),
    questions: merged(mirror.questions, (rows) => rows.questions),
    grants: merged(mirror.grants, (rows) => rows.grants),
    measurements: merged(mirror.measurements, (rows) => rows.measurements),
    frames: merged(mirror.frames, (rows) => rows.frames),
    remarks: merged(mirror.remarks, (rows) => rows.remarks),
    boardWrites: merged(mirror.boardWrites, (rows) => rows.boardWrites),
  }
}

/** A mirror with these pages too. */
export async function mergeAll(mirror: Mirror, pages: AsyncIterable<Batch>): Promise<Mirror> {
  let merged = mirror
  for await (const page of pages) merged = merge(merged, [page])
  return merged
}

function hasRows(batch: Batch): boolean {
  return Object.values(batch).some((kind) => Array.isArray(kind) && kind.length > 0)
}

/** The rows that pass a test, oldest first. */
export function where<Row extends { id: number }>(
  table: Table<Row>,
  test: (row: Row) => boolean,
): Row[] {
  return table.filter(test)
}
