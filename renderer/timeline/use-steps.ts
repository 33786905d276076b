import { api } from '../engine/api.ts'
import { emptyMirror, merge, mergeAll } from '../engine/mirror.ts'
import { remember } from '../engine/state.ts'
import { useFollowed } from '../engine/use-followed.ts'
import { advance, type StepWindow, spanAround } from './step-window.ts'

/** A step and perhaps a call of it, or with neither the end. Each asking is a new object. */
export type Goal = { readonly step?: number; readonly call?: number }

/** A run's rows around `goal`, with those that a branch inherits. */
export function useSteps(run: number, goal?: Goal, isHeld = () => false) {
  return useFollowed<StepWindow>(
    run,
    {
      load: (signal) => load(run, goal?.step, signal),
      follow: (window, changes) => advance(window, changes, isHeld()),
    },
    goal,
  )
}

async function load(run: number, step: number | undefined, signal: AbortSignal) {
  const outline = await api.outline({ run }, { signal })
  remember(outline)

  const last = outline.checkpoints[0]?.step ?? 0
  const { from, to } = spanAround(step, last)
  const pages = await api.rows(
    {
      run,
      kinds: ['checkpoints', 'messages', 'calls', 'questions', 'remarks'],
      from: from > 0 ? from : undefined,
      to: to < Infinity ? to : undefined,
    },
    { signal },
  )

  const unread = merge(emptyMirror, [{ seq: outline.seq, inbox: outline.inbox }])
  return { run, from, to, last, rows: await mergeAll(unread, pages) }
}
