import { byKind, ROW_KINDS, type RowKind } from '../../common/row-kinds.ts'
import type { Store } from './store.ts'

export type RowOf<Kind extends RowKind> = ReturnType<Store[Kind]['get']>

/** Rows, each in its latest state. A newer copy of a row replaces an older one with its id. */
export type Rows = { readonly [Kind in RowKind]: readonly RowOf<Kind>[] }

/** Rows that are current up to sequence number `seq`, from which the feed can be followed. */
export type Changes = Rows & { readonly seq: number }

/** The kinds of row that grow with a run, and so are read in pages. */
export const PAGED_KINDS = ROW_KINDS.filter(
  (kind) => kind !== 'runs' && kind !== 'inbox' && kind !== 'grants',
)

export type PagedKind = (typeof PAGED_KINDS)[number]

/** Joins the pages of a run's record, which come newest first. */
export async function wholeRecord(stream: AsyncIterable<Changes>): Promise<Changes> {
  const pages: Changes[] = []
  for await (const page of stream) pages.unshift(page)

  const rows = byKind<Rows>((kind) => pages.flatMap<unknown>((page) => page[kind]))
  const frames = rows.frames.toSorted((a, b) => a.id - b.id)
  return { seq: pages.at(-1)?.seq ?? 0, ...rows, frames }
}
