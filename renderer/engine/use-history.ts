import { useEffect, useMemo, useState } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { messageOf } from '../../instruments/errors.ts'
import type { Changes, Rows } from '../../main/store/rows.ts'
import { api } from './api.ts'
import { emptyMirror, type Table, where } from './mirror.ts'
import { receive, useEngine } from './state.ts'

/** A run's rows, with those that a branch inherits. `runs` are its children. */
export type RunHistory = Omit<Rows, 'grants'> & { readonly isLoading: boolean }

/** `ids` are those of the run's record, which for a branch has rows of other runs too. */
type Loaded = {
  readonly run: number
  readonly ids?: ReadonlyMap<keyof Rows, ReadonlySet<number>>
  readonly isWhole?: boolean
  readonly problem?: string
}

/** Loads a run's record, which the feed then keeps current. */
export function useHistory(run: number | undefined) {
  const rows = useEngine(useShallow((engine) => engine.rows))
  const { ids, isWhole, problem } = useRecord(run)

  const runs = useMemo(() => where(rows.runs, (child) => child.parent === run), [rows.runs, run])
  const checkpoints = useRowsOf(run, rows.checkpoints, ids?.get('checkpoints'))
  const messages = useRowsOf(run, rows.messages, ids?.get('messages'))
  const inbox = useRowsOf(run, rows.inbox)
  const calls = useRowsOf(run, rows.calls, ids?.get('calls'))
  const questions = useRowsOf(run, rows.questions, ids?.get('questions'))
  const measurements = useRowsOf(run, rows.measurements, ids?.get('measurements'))
  const frames = useRowsOf(run, rows.frames, ids?.get('frames'))
  const remarks = useRowsOf(run, rows.remarks, ids?.get('remarks'))
  const boardWrites = useMemo(() => {
    const inherited = ids?.get('boardWrites')
    return where(rows.boardWrites, ({ id, board }) => board === run || inherited?.has(id) === true)
  }, [rows.boardWrites, run, ids])
  const isLoading = run !== undefined && !isWhole && !problem

  // The same object for as long as no part of it changes.
  const steady = useShallow((history: RunHistory) => history)
  const history = steady({
    runs,
    checkpoints,
    messages,
    inbox,
    calls,
    questions,
    measurements,
    frames,
    remarks,
    boardWrites,
    isLoading,
  })
  return { history, problem }
}

function useRecord(run: number | undefined): Partial<Loaded> {
  const epoch = useEngine((engine) => engine.epoch)
  const [loaded, setLoaded] = useState<Loaded>()

  useEffect(() => {
    if (run === undefined || epoch === 0) return

    const controller = new AbortController()
    load(run, controller.signal, setLoaded).catch((error: unknown) => {
      if (!controller.signal.aborted) setLoaded({ run, problem: messageOf(error) })
    })
    return () => controller.abort()
  }, [run, epoch])

  return loaded && loaded.run === run ? loaded : {}
}

/** The newest page is shown at once, and the rest together, so that the screen is drawn twice. */
async function load(run: number, signal: AbortSignal, show: (loaded: Loaded) => void) {
  const pages: Changes[] = []

  for await (const page of await api.pages({ run }, { signal })) {
    if (pages.push(page) > 1) continue

    // A plot of only the latest points would mislead.
    receive([{ kind: 'changes', ...page, measurements: [] }])
    show({ run, ids: idsIn(pages) })
  }

  signal.throwIfAborted()
  receive(pages.map((page) => ({ kind: 'changes', ...page })))
  show({ run, ids: idsIn(pages), isWhole: true })
}

function idsIn(pages: readonly Rows[]): Loaded['ids'] {
  const kinds = Object.keys(emptyMirror) as (keyof Rows)[]
  const idsOf = (kind: keyof Rows) => pages.flatMap((page) => page[kind].map(({ id }) => id))
  return new Map(kinds.map((kind) => [kind, new Set(idsOf(kind))]))
}

function useRowsOf<Row extends { id: number; run: number | null }>(
  run: number | undefined,
  table: Table<Row>,
  ids?: ReadonlySet<number>,
): Row[] {
  return useMemo(
    () => where(table, (row) => row.run === run || ids?.has(row.id) === true),
    [table, run, ids],
  )
}
