/** A copy of some of the rows that the console has been sent. */
import { byKind } from '../../common/row-kinds.ts'
import type { Rows } from '../../main/store/rows.ts'
import { Table } from './table.ts'

export type { Table }

export type Mirror = { readonly [Name in keyof Rows]: Table<Rows[Name][number]> }

/** Some kinds of row, current up to sequence number `seq`. */
export type Batch = Partial<Rows> & { readonly seq: number }

export const emptyMirror = byKind<Mirror>(() => new Table())

/**
 * Snapshots and the feed overtake one another, so the later copy wins, not the last to arrive.
 * With no rows it is the same mirror.
 */
export function merge(mirror: Mirror, batches: readonly Batch[]): Mirror {
  if (!batches.some(hasRows)) return mirror

  return byKind<Mirror>((kind) => {
    const table: Table<{ id: number }> = mirror[kind]
    const held = (batch: Batch) => batch[kind]?.map((row) => ({ ...row, asOf: batch.seq })) ?? []
    return table.with(batches.flatMap(held))
  })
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
