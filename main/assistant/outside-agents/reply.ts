/** What an agent is told about a request, read from the rows that it left. */

import type { Json } from '../../../common/json.ts'
import type { NotSent } from '../../executor/call-request.ts'
import { abridged } from '../../executor/tools/image-objects.ts'
import { withChildren } from '../../store/lineage.ts'
import type { Call, Outcome, Run } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'

const IN_RUNS = 'run IN (SELECT value FROM json_each(?))'

export type AgentReply = {
  readonly outcome: Outcome
  /** Null if the request ended before it had a run. */
  readonly run: number | null
  readonly result: Json
  readonly reason: string | null
  /** A call's frames, or the last one of a workflow. */
  readonly frames: readonly number[]
  /** What was sent instead, if the operator changed the input. */
  readonly editedInput?: Json
}

export function replyUnsent({ outcome, reason }: NotSent, run: number | null): AgentReply {
  return { outcome, run, result: null, reason, frames: [] }
}

export function replyOfCall(call: Call): AgentReply {
  const { status, run, frames } = call
  const result = abridged(call.tool, call.result)
  if (status === 'awaiting-approval' || status === 'started') {
    const reason = 'Its outcome could not be recorded.'
    return { outcome: 'in-doubt', run, result, reason, frames }
  }

  const advice = status === 'in-doubt' && `Don't repeat it. ${howToSettle(run)}`
  const reason = [call.reason, advice].filter(Boolean).join(' ') || null
  const edit = call.edited ? { editedInput: call.sent } : {}
  return { outcome: status, run, result, reason, frames, ...edit }
}

export function replyOfWorkflow(store: Store, run: Run, givenUp: NotSent | undefined): AgentReply {
  const tree = withChildren(store, run).map(({ id }) => id)
  const ids = JSON.stringify(tree)
  const lastFrame = store.frames.where(`${IN_RUNS} ORDER BY id DESC LIMIT 1`, ids)
  const reply = { run: run.id, result: run.result, frames: lastFrame.map(({ id }) => id) }
  if (run.status === 'completed') return { outcome: 'succeeded', ...reply, reason: null }

  const doubt = store.questions.open().find(({ run }) => tree.includes(run))
  if (doubt) {
    return { outcome: 'in-doubt', ...reply, reason: `${doubt.text} ${howToSettle(doubt.run)}` }
  }

  if (run.status === 'failed') {
    const wasDenied = store.questions
      .where(IN_RUNS, ids)
      .some(({ answer }) => answer?.kind === 'deny')
    return { outcome: wasDenied ? 'denied' : 'failed', ...reply, reason: run.error }
  }

  const hasBegun = store.calls.first(`${IN_RUNS} AND startedAt IS NOT NULL`, ids)
  if (givenUp && !hasBegun) return replyUnsent(givenUp, run.id)
  return { outcome: 'stopped', ...reply, reason: givenUp?.message ?? 'The operator ended it.' }
}

function howToSettle(run: number): string {
  return (
    'The instrument takes no more actions until the operator says how it ended, ' +
    `in the console or with \`fiducial resume ${run}\`.`
  )
}
