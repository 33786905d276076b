import { isMarked } from '../../common/routine.ts'
import type { Run } from '../../main/store/records.ts'
import type { PagedKind } from '../../main/store/rows.ts'
import { api } from '../engine/api.ts'
import { type Batch, emptyMirror, merge } from '../engine/mirror.ts'
import { remember } from '../engine/state.ts'
import { useFollowed } from '../engine/use-followed.ts'
import { advance, type StepWindow, spanAround } from './step-window.ts'

/** A step and perhaps a call of it, or with neither the end. Each asking is a new object. */
export type Goal = { readonly step?: number; readonly call?: number }

/** A run's rows around `goal`, with those that a branch inherits. */
export function useSteps(run: Run, goal?: Goal, isHeld = () => false) {
  return useFollowed<StepWindow>(
    run.id,
    {
      load: (signal) => load(run, goal?.step, signal),
      follow: (window, changes) => advance(window, changes, isHeld()),
    },
    goal,
  )
}

/** A numerical workflow repeats its calls. In a conversation or a flow, each was chosen. */
function hasRoutine({ policy, presentation }: Run): boolean {
  return policy.ledBy === 'workflow' && presentation.shownAs === undefined
}

async function load(row: Run, step: number | undefined, signal: AbortSignal): Promise<StepWindow> {
  const run = row.id
  const outline = await api.outline({ run }, { signal })
  remember(outline)

  const last = outline.checkpoints[0]?.step ?? 0
  const { from, to } = spanAround(step, last)
  const talliedTo = hasRoutine(row) ? Math.min(last, to) : undefined

  async function batchesOf(kinds: PagedKind[], first: number): Promise<Batch[]> {
    const steps = { from: first > 0 ? first : undefined, to: to < Infinity ? to : undefined }
    const batches = []
    for await (const page of await api.rows({ run, kinds, ...steps }, { signal })) {
      batches.push({ ...page, measurements: page.measurements.filter(isMarked) })
    }
    return batches
  }

  const [written, calls, routine] = await Promise.all([
    batchesOf(['checkpoints', 'messages', 'questions', 'remarks'], from),
    batchesOf(['calls', 'measurements'], talliedTo ?? from),
    talliedTo ? api.routine({ run, from, to: talliedTo }, { signal }) : undefined,
  ])

  const unread = { seq: outline.seq, inbox: outline.inbox }
  const rows = merge(emptyMirror, [unread, ...written, ...calls, ...(routine ? [routine] : [])])
  return { run, from, to, last, rows, talliedTo, tallies: routine?.tallies ?? [] }
}
