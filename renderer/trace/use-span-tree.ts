import { type KeyboardEvent, useMemo, useState } from 'react'
import type { Bar } from '../../main/export/traces/bars.ts'
import { showCall, showRun } from '../screen.ts'
import { useRowsInView } from '../ui/use-rows-in-view.ts'
import { keyOf, type Row, rowsOf } from './rows.ts'

/** The spans as a tree: which rows are folded, chosen and in view, and the keys that change that. */
export function useSpanTree(bars: readonly Bar[]) {
  const [folded, setFolded] = useState<ReadonlySet<number>>(new Set())
  const [chosen, setChosen] = useState<string>()
  const rows = useMemo(() => rowsOf(bars, folded), [bars, folded])
  const at = useMemo(() => rows.findIndex(({ bar }) => keyOf(bar) === chosen), [rows, chosen])
  const { scroller, first, count, reveal } = useRowsInView(rows.length)

  function fold({ bar, isExpanded }: Row, isFolded: boolean) {
    if (isExpanded === undefined) return

    const others = [...folded].filter((id) => id !== bar.id)
    setFolded(new Set(isFolded ? [...others, bar.id] : others))
  }

  function choose(index: number) {
    const within = Math.max(0, Math.min(index, rows.length - 1))
    setChosen(rows[within] && keyOf(rows[within].bar))
    reveal(within)
  }

  function open({ bar }: Row) {
    setChosen(keyOf(bar))
    if (bar.kind === 'run') showRun(bar.id)
    else if (bar.call === null) showRun(bar.parent)
    else showCall(bar.parent, bar.call, bar.step)
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[at]
    const actions: Record<string, () => void> = {
      ArrowDown: () => choose(at < 0 ? first : at + 1),
      ArrowUp: () => choose(at < 0 ? first : at - 1),
      PageDown: () => choose(at + count - 2),
      PageUp: () => choose(at - count + 2),
      Home: () => choose(0),
      End: () => choose(Infinity),
      ArrowLeft: () => row && fold(row, true),
      ArrowRight: () => row && fold(row, false),
      Enter: () => row && open(row),
    }
    const action = actions[event.key]
    if (!action) return

    event.preventDefault()
    action()
  }

  const inView = rows.slice(first, first + count)
  const chosenInView = at >= first && at < first + count ? chosen : undefined
  return { rows, first, inView, chosenInView, scroller, fold, open, onKeyDown }
}
