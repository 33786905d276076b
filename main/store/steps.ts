/** A run's rows, oldest first and a page at a time, so that no reader has to hold them all. */
import { setImmediate as yieldThread } from 'node:timers/promises'
import { Board } from './boards.ts'
import { NO_ROWS } from './feed.ts'
import { lineageOf } from './lineage.ts'
import { frameIdsOf } from './outline.ts'
import type { HistoryRow, Measurement } from './records.ts'
import type { Changes, PagedKind, Rows } from './rows.ts'
import type { Store } from './store.ts'
import type { Table } from './table.ts'

/** From step `from` up to, but without, step `to`. */
export type Steps = { readonly from?: number; readonly to?: number }

/** More would load a long run sooner, but a page could then delay Stop by 50 ms. */
const PAGE_ROWS = 200

const NEXT_NEWER = `run = @run AND step >= @step AND step < @before AND (step > @step OR id > @id)
  AND id <= @newest ORDER BY step, id LIMIT ${PAGE_ROWS}`

/** One kind after another. Frames and the blackboard come whole, whatever the `steps`. */
export async function* rowsOf(
  store: Store,
  run: number,
  kinds: readonly PagedKind[],
  steps: Steps = {},
): AsyncGenerator<Changes, void, void> {
  for (const kind of kinds) {
    for await (const rows of pagesOfKind(store, run, kind, steps)) {
      yield { ...NO_ROWS, [kind]: rows, seq: store.seq }
      await yieldThread()
    }
  }
}

function pagesOfKind(store: Store, run: number, kind: PagedKind, steps: Steps) {
  if (kind === 'frames') return framePages(store, run)
  if (kind === 'boardWrites') return new Board(store, run).pages(PAGE_ROWS)
  return historyPages(store, store[kind], run, steps)
}

/** It ends at the row that was the newest when it began, so that it never chases a live run. */
function* historyPages(
  store: Store,
  table: Pick<Table<HistoryRow>, 'where' | 'first'>,
  run: number,
  { from = -1, to = Number.MAX_SAFE_INTEGER }: Steps,
): Generator<readonly HistoryRow[]> {
  const newest = table.first('true ORDER BY id DESC')?.id ?? 0

  for (const segment of lineageOf(store, run)) {
    const bounds = { run: segment.run, before: Math.min(segment.before, to), newest }
    let page = table.where(NEXT_NEWER, { ...bounds, step: from, id: 0 })

    for (let last = page.at(-1); last; last = page.at(-1)) {
      yield page
      page = table.where(NEXT_NEWER, { ...bounds, step: last.step, id: last.id })
    }
  }
}

async function* framePages(store: Store, run: number): AsyncGenerator<Rows['frames']> {
  const ids = await frameIdsOf(store, run)
  for (let start = 0; start < ids.length; start += PAGE_ROWS) {
    yield ids.slice(start, start + PAGE_ROWS).map((id) => store.frames.get(id))
  }
}

/** A measurement without its place in its run's history. */
export type PackedPoint = readonly [
  id: number,
  at: number,
  series: string,
  position: Measurement['position'],
  values: Measurement['values'],
  frame: number | null,
  mark: string | null,
]

const PAGE_POINTS = 2000

const PACKED_PAGE = `SELECT max(step) AS step, max(id) AS id, group_concat(packed) AS text FROM (
  SELECT step, id, format('[%d,%d,%s,%s,%s,%s,%s]',
    id, at, json_quote(series), position, "values", json_quote(frame), json_quote(mark)) AS packed
  FROM measurements WHERE run = @run AND step >= @step AND step < @before AND (step > @step OR id > @id)
  ORDER BY step, id LIMIT ${PAGE_POINTS})`

/** The pieces of a JSON list. What is stored as JSON is passed on unread, which is ten times quicker. */
export async function packedPointsOf(store: Store, run: number, { from, to }: Required<Steps>) {
  const select = store.sql<{ step: number; id: number; text: string | null }>(PACKED_PAGE)
  const pages: string[] = []

  for (const segment of lineageOf(store, run)) {
    const bounds = { run: segment.run, before: Math.min(segment.before, to) }
    const pageAfter = (step: number, id: number) =>
      store.read(() => select.get({ ...bounds, step, id }))

    for (let page = pageAfter(from, 0); page?.text; page = pageAfter(page.step, page.id)) {
      pages.push(pages.length > 0 ? `,${page.text}` : page.text)
      await yieldThread()
    }
  }
  return ['[', ...pages, ']']
}
