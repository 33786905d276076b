/** A trace as the console draws it. */
import { setTimeout as sleep, setImmediate as yieldThread } from 'node:timers/promises'
import { withParents } from '../../store/lineage.ts'
import type { Run } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import { runOf, type Stretch, stretchesAfter, stretchesOf } from './stretch.ts'

export type Bar = Omit<Stretch, 'row'> & {
  /** Of its row. A later bar of the same kind and id replaces it. */
  readonly id: number
  readonly title: string
  /** The call that it is, or that it asks about. */
  readonly call: number | null
  /** The step of its run that it belongs to. A run's own is 0. */
  readonly step: number
}

const PAGE_BARS = 250
const INTERVAL_MS = 250
const LONGEST_TITLE = 200

/** The bars of a run and of all below it, and then each one that changes. */
export async function* followBars(
  store: Store,
  top: Run,
  signal?: AbortSignal,
): AsyncGenerator<Bar[], void, void> {
  const isWanted = () => store.isOpen && !signal?.aborted
  let cursor = store.seq

  const stretches = stretchesOf(store, top)
  while (isWanted()) {
    const page = firstOf(stretches, PAGE_BARS)
    if (page.length === 0) break

    yield page.map(barOf)
    await yieldThread()
  }

  while (isWanted()) {
    const { seq, stretches } = stretchesAfter(store, cursor)
    const isBehind = seq < store.seq
    const own = stretches.filter((each) => isWithin(store, runOf(each), top))
    cursor = seq

    if (own.length > 0) yield own.map(barOf)
    await (isBehind ? yieldThread() : sleep(INTERVAL_MS))
  }
}

/** Leaves the rest to be read. */
function firstOf(stretches: Iterator<Stretch>, count: number): Stretch[] {
  const first: Stretch[] = []
  while (first.length < count) {
    const next = stretches.next()
    if (next.done) break
    first.push(next.value)
  }
  return first
}

function isWithin(store: Store, run: number, top: Run): boolean {
  return withParents(store, run).some(({ id }) => id === top.id)
}

function barOf(stretch: Stretch): Bar {
  const { row, ...rest } = stretch
  const { title, call = null } = labelOf(stretch)
  const step = 'step' in row ? row.step : 0
  return { ...rest, id: row.id, title: title.slice(0, LONGEST_TITLE), call, step }
}

function labelOf({ kind, row }: Stretch): { title: string; call?: number | null } {
  switch (kind) {
    case 'run':
      return { title: `#${row.id} ${row.title}` }
    case 'model': {
      const tokens = row.usage && (row.usage.input + row.usage.output).toLocaleString('en')
      return { title: `${row.model}: ${row.purpose}${tokens ? `, ${tokens} tokens` : ''}` }
    }
    case 'tool':
      return { title: row.summary, call: row.id }
    case 'wait':
      return { title: row.text, call: row.call }
  }
}
