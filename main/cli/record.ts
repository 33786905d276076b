/** A run's whole record in pieces, so that printing it takes the same memory at any length. */

import { InputError } from '../../common/errors.ts'
import { ROW_KINDS } from '../../common/row-kinds.ts'
import { counted } from '../../common/text/counted.ts'
import type { Api } from '../server/contract.ts'
import type { Run } from '../store/records.ts'
import type { PagedKind } from '../store/rows.ts'
import type { Line } from './output.ts'
import { reportOf } from './run-report.ts'
import { entry as marginLine } from './text/history.ts'
import { closingLines, type Entry, entriesIn, openingLines } from './text/runs.ts'

type Pieces = AsyncGenerator<readonly Line[], void, void>

/** The lists that `--json` gives, in its order. */
const LISTS = ROW_KINDS.filter((kind) => kind !== 'runs')

const TOLD: readonly PagedKind[] = ['checkpoints', 'messages', 'calls', 'remarks', 'questions']

const LINES_A_PIECE = 500

export async function* recordAsText(api: Api, id: number): Pieces {
  const { run } = await outlineOf(api, id)
  let piece = openingLines(run)

  for await (const { lines } of inOrder(TOLD.map((kind) => entriesOf(api, run, kind)))) {
    piece.push(...lines)
    if (piece.length < LINES_A_PIECE) continue
    yield piece
    piece = []
  }
  yield [...piece, ...(await frameLines(api, run)), ...closingLines(run)]
}

/** The text that `JSON.stringify` would make of it, with an indent of two. */
export async function* recordAsJson(api: Api, id: number): Pieces {
  const { run, ...outline } = await outlineOf(api, id)
  const facts = { ...reportOf(run), input: run.input, usage: run.usage?.models ?? [] }
  yield ['{', `${membersOf(facts)},`]

  for (const name of LISTS) {
    const isShort = name === 'inbox' || name === 'grants'
    const pages = isShort ? [outline[name]] : pagesOf(api, id, name)
    yield* listAsJson(name, pages, name === LISTS.at(-1) ? '' : ',')
  }
  yield ['}']
}

async function outlineOf(api: Api, id: number) {
  const { runs, inbox, grants } = await api.outline({ run: id })
  const [run] = runs
  if (!run) throw new InputError(`There is no run ${id}.`)
  return { run, inbox, grants }
}

/** What its frames are: "frames    6 of data, along round and site; 2 aids". */
async function frameLines(api: Api, { id }: Run): Promise<Line[]> {
  const counts = { data: 0, aid: 0 }
  const axes = new Set<string>()

  for await (const page of await api.rows({ run: id, kinds: ['frames'] })) {
    for (const { role, index } of page.frames) {
      counts[role]++
      for (const axis of Object.keys(index)) axes.add(axis)
    }
  }

  const along = axes.size > 0 ? `, along ${[...axes].join(' and ')}` : ''
  const parts = [
    ...(counts.data > 0 ? [`${counts.data} of data${along}`] : []),
    ...(counts.aid > 0 ? [counted(counts.aid, 'aid')] : []),
  ]
  return parts.length > 0 ? [marginLine('frames', 'dim', parts.join('; '))] : []
}

async function* entriesOf(api: Api, run: Run, kind: PagedKind): AsyncGenerator<Entry, void, void> {
  for await (const page of await api.rows({ run: run.id, kinds: [kind] })) {
    yield* entriesIn(run, page)
  }
}

/** Merges streams that are each in order. */
async function* inOrder(streams: readonly AsyncIterator<Entry, void>[]): AsyncGenerator<Entry> {
  const heads: { readonly stream: AsyncIterator<Entry, void>; readonly entry: Entry }[] = []

  async function advance(stream: AsyncIterator<Entry, void>) {
    const next = await stream.next()
    if (!next.done) heads.push({ stream, entry: next.value })
    heads.sort((a, b) => a.entry.seq - b.entry.seq)
  }

  await Promise.all(streams.map(advance))
  for (let head = heads.shift(); head; head = heads.shift()) {
    yield head.entry
    await advance(head.stream)
  }
}

async function* pagesOf(api: Api, run: number, kind: PagedKind): AsyncGenerator<readonly object[]> {
  for await (const page of await api.rows({ run, kinds: [kind] })) yield page[kind]
}

/** Each page is held back until the next one says whether a comma follows it. */
async function* listAsJson(
  name: string,
  pages: AsyncIterable<readonly object[]> | Iterable<readonly object[]>,
  comma: string,
): Pieces {
  let held: string | undefined

  for await (const page of pages) {
    if (page.length === 0) continue
    yield [held === undefined ? `  "${name}": [` : `${held},`]
    held = membersOf(page).replace(/^|(?<=\n)/g, '  ')
  }
  yield held === undefined ? [`  "${name}": []${comma}`] : [held, `  ]${comma}`]
}

/** The JSON of an object or a list, without the lines of its outer brackets. */
function membersOf(value: object): string {
  return JSON.stringify(value, null, 2).slice(2, -2)
}
