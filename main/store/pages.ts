/** A run's record in pages, so that however long it is, reading it never holds up Stop. */

import { setImmediate as yieldThread } from 'node:timers/promises'
import { Board } from './boards.ts'
import { NO_ROWS } from './feed.ts'
import { lineageOf, type Segment, withChildren } from './lineage.ts'
import type { FrameRecord } from './records.ts'
import { type Changes, PAGED_KINDS, type PagedKind, type RowOf, type Rows } from './rows.ts'
import type { Store } from './store.ts'
import type { Table } from './table.ts'

/** Of each kind. More would load a long run sooner, but a page could then delay Stop by 50 ms. */
const PAGE_ROWS = 50

const NEXT_OLDER = `run = @run AND step <= @step AND (step < @step OR id < @id)
  ORDER BY step DESC, id DESC LIMIT ${PAGE_ROWS}`

/** Newest first. The feed from the first page's `seq` has whatever is written meanwhile. */
export async function* pagesOf(store: Store, id: number): AsyncGenerator<Changes, void, void> {
  const lineage = lineageOf(store, id)
  const readers = PAGED_KINDS.map((kind) => {
    const read =
      kind === 'boardWrites'
        ? new Board(store, id).reader(PAGE_ROWS)
        : readerOf<RowOf<PagedKind>>(store[kind], lineage)
    return { kind, read }
  })
  const sentFrames = new Set<number>()

  for (let isFirst = true; ; isFirst = false) {
    const rows: Rows = {
      ...NO_ROWS,
      ...(isFirst && unpagedRowsOf(store, id)),
      ...Object.fromEntries(readers.map(({ kind, read }) => [kind, read()])),
    }
    if (Object.values(rows).every((kind) => kind.length === 0)) return

    yield { ...rows, seq: store.seq, frames: unsentFrames(store, rows, sentFrames) }
    await yieldThread()
  }
}

function unpagedRowsOf(store: Store, id: number): Omit<Rows, PagedKind> {
  return {
    runs: withChildren(store, store.runs.get(id)),
    inbox: store.inbox.where('run = ? ORDER BY id', id),
    grants: store.grants.where('run = ? ORDER BY id', id),
  }
}

/** Each call gives the next page back, oldest row first. */
export function readerOf<Row extends { readonly id: number; readonly step: number | null }>(
  table: Pick<Table<Row>, 'where'>,
  lineage: readonly Segment[],
): () => Row[] {
  const unread = lineage.map((segment) => ({ run: segment.run, step: segment.before, id: 0 }))

  return () => {
    for (let cursor = unread.pop(); cursor; cursor = unread.pop()) {
      const rows = table.where(NEXT_OLDER, cursor).reverse()
      const [oldest] = rows
      if (!oldest) continue

      unread.push({ ...cursor, step: oldest.step ?? 0, id: oldest.id })
      return rows
    }
    return []
  }
}

/** A page has every frame that its rows refer to, unless an earlier page had it. */
function unsentFrames(store: Store, rows: Rows, sent: Set<number>): FrameRecord[] {
  const read = new Map(rows.frames.map((frame) => [frame.id, frame]))
  const ids = new Set([
    ...read.keys(),
    ...rows.messages.flatMap(({ body }) => ('frames' in body ? body.frames : [])),
    ...rows.inbox.flatMap((item) => item.frames),
    ...rows.measurements.flatMap(({ frame }) => frame ?? []),
  ])

  const unsent = [...ids].filter((id) => !sent.has(id))
  for (const id of unsent) sent.add(id)
  return unsent.map((id) => read.get(id) ?? store.frames.get(id))
}
