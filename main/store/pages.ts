/** A run's record in pages, so that however long it is, reading it never holds up Stop. */
import { setImmediate as yieldThread } from 'node:timers/promises'
import { Board } from './boards.ts'
import { lineageOf, type Segment, withChildren } from './lineage.ts'
import type { FrameRecord } from './records.ts'
import type { Changes, Rows } from './rows.ts'
import type { Store } from './store.ts'
import type { Table } from './table.ts'

/** Of each kind. More would load a long run sooner, but a page could then delay Stop by 50 ms. */
const PAGE_ROWS = 50

const NEXT_OLDER = `run = @run AND step <= @step AND (step < @step OR id < @id)
  ORDER BY step DESC, id DESC LIMIT ${PAGE_ROWS}`

/** Newest first. The feed from the first page's `seq` has whatever is written meanwhile. */
export async function* pagesOf(store: Store, id: number): AsyncGenerator<Changes, void, void> {
  const lineage = lineageOf(store, id)
  const older = {
    checkpoints: readerOf(store.checkpoints, lineage),
    messages: readerOf(store.messages, lineage),
    calls: readerOf(store.calls, lineage),
    questions: readerOf(store.questions, lineage),
    measurements: readerOf(store.measurements, lineage),
    frames: readerOf(store.frames, lineage),
    remarks: readerOf(store.remarks, lineage),
    boardWrites: new Board(store, id).reader(PAGE_ROWS),
  }
  const sentFrames = new Set<number>()

  for (let isFirst = true; ; isFirst = false) {
    const rows: Rows = {
      runs: isFirst ? withChildren(store, store.runs.get(id)) : [],
      inbox: isFirst ? store.inbox.where('run = ? ORDER BY id', id) : [],
      grants: isFirst ? store.grants.where('run = ? ORDER BY id', id) : [],
      checkpoints: older.checkpoints(),
      messages: older.messages(),
      calls: older.calls(),
      questions: older.questions(),
      measurements: older.measurements(),
      frames: older.frames(),
      remarks: older.remarks(),
      boardWrites: older.boardWrites(),
    }
    if (Object.values(rows).every((kind) => kind.length === 0)) return

    yield { ...rows, seq: store.seq, frames: unsentFrames(store, rows, sentFrames) }
    await yieldThread()
  }
}

/** Each call gives the next page back, oldest row first. */
export function readerOf<Row extends { readonly id: number; readonly step: number | null }>(
  table: Table<Row>,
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
