/** How each task of a flow stands, from the flow's log and its children. */

import type { Running } from '../../main/assistant/flow/state.ts'
import type { FlowEvent } from '../../main/store/message-records.ts'
import type { Checkpoint, Run, RunEnding, RunStatus } from '../../main/store/records.ts'
import type { Rows } from '../../main/store/rows.ts'

export type TaskState = {
  readonly status: RunStatus | RunEnding | 'pending' | 'skipped'
  /** Its latest run. A gate and a remote agent have none. */
  readonly child?: number
  /** How often it has been completed. */
  readonly times: number
}

/** A flow's log and checkpoints, its children, and its open questions with their calls. */
export type FlowRows = Pick<Rows, 'checkpoints' | 'messages' | 'runs' | 'questions' | 'calls'>

type Logged = FlowEvent & { readonly step: number }

/** The flow of a run that has one yet. */
export function flowOf({ checkpoints }: FlowRows): Running['flow'] | undefined {
  return stateOf(checkpoints.at(-1)).flow
}

export function taskStates(run: Run, rows: FlowRows): Map<string, TaskState> {
  const checkpoint = rows.checkpoints.at(-1)
  const { flow, pending = [] } = stateOf(checkpoint)
  const log = rows.messages.flatMap(({ body, step }) => {
    return body.role === 'notice' && body.flow ? { ...body.flow, step } : []
  })

  const states = (flow?.tasks ?? []).map(({ name }) => {
    const own = log.filter(({ task, kind }) => task === name && kind !== 'routed')
    const child = own.findLast((event) => event.child !== undefined)?.child
    const times = own.filter(({ kind }) => kind === 'completed').length

    // What a task did in an earlier loop says nothing of this one.
    const latest = own.findLast(({ step }) => step === checkpoint?.step || !pending.includes(name))
    const status = latest ? statusAfter(latest, child, run, rows) : 'pending'
    return [name, { status, child, times }] as const
  })
  return new Map(states)
}

function statusAfter(event: Logged, child: number | undefined, run: Run, rows: FlowRows) {
  if (event.kind === 'completed' || event.kind === 'skipped') return event.kind

  const own = rows.runs.find(({ id }) => id === child)
  if (own && own.status !== 'completed') return own.ending ?? own.status
  if (run.status === 'failed') return event.kind === 'failed' ? (run.ending ?? 'failed') : 'paused'
  return isAsking(event, rows) ? 'waiting' : run.status
}

/** A task's own questions and calls have keys that begin with its name. */
function isAsking({ task, step }: Logged, { questions, calls }: FlowRows): boolean {
  return questions.some(({ status, key, call }) => {
    if (status !== 'open') return false
    if (call === null) return key.startsWith(`${step}/${task}/`)
    return calls.some(({ id, key }) => id === call && key.startsWith(`${task}/`))
  })
}

function stateOf(checkpoint: Checkpoint | undefined): Partial<Running> {
  return (checkpoint?.state ?? {}) as Partial<Running>
}
