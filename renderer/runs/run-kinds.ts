import { valueAt } from '../../common/json.ts'
import { liveToolOf } from '../../common/text/live-text.ts'
import type { Run } from '../../main/store/records.ts'

type Runs = { get(id: number): Run | undefined }

/** One tool call by the operator. */
export function isManual(run: Run): boolean {
  return run.policy.ledBy === 'operator'
}

/** A spell of live view. It keeps no other call waiting. */
export function isLiveRun(run: Run): boolean {
  return isManual(run) && String(valueAt(run.input, 'tool')).endsWith(liveToolOf(''))
}

/** The calls of an outside agent. */
export function isAgents(run: Run): boolean {
  return run.policy.ledBy === 'outside-agent'
}

/** It mostly sleeps beside the other runs, as a loop or a monitor does. */
export function isRecurring(run: Run): boolean {
  return run.policy.background === true
}

/** The answer to a remote caller's message. The operator can add nothing to it. */
export function isRemote(run: Run): boolean {
  return run.policy.remote === true
}

/** The remote caller for whom this run or one above it works, if there is one. */
export function callerOf(id: number, find: (id: number) => Run | undefined): string | undefined {
  const run = find(id)
  if (run && isRemote(run)) return (run.input as { caller: string }).caller
  return run?.parent ? callerOf(run.parent, find) : undefined
}

/** A run that is lined up in the queue has not begun. One that waits for an instrument has. */
export function isUnderWay({ status, turn }: Run): boolean {
  return status === 'running' || (status === 'queued' && turn === null)
}

/** It is lined up, or waits for an instrument. A child waits as part of its parent. */
export function isInQueue({ status, parent }: Run): boolean {
  return status === 'queued' && parent === null
}

/** It waits for the operator, and the queue waits for it. */
export function holdsUpQueue(run: Run): boolean {
  const isBeside = isManual(run) || isAgents(run) || isRecurring(run) || isRemote(run)
  return run.status === 'waiting' && run.parent === null && !isBeside
}

/** It goes no further until it is resumed. */
export function isHalted({ status }: Run): boolean {
  return ['stopped', 'paused', 'interrupted', 'failed'].includes(status)
}

/** A run, then its parent, and so on up. */
export function withParents(run: Run | undefined, runs: Runs): Run[] {
  if (!run) return []
  return run.parent === null ? [run] : [run, ...withParents(runs.get(run.parent), runs)]
}

/** It has failed, and a run above it has gone on, so that no Resume will take it up. */
export function isLeftBehind(run: Run, runs: Runs): boolean {
  const parent = run.parent === null ? undefined : runs.get(run.parent)
  if (run.status !== 'failed' || !parent) return false

  const isSameCall = run.failedCall !== null && run.failedCall === parent.failedCall
  const isCause = isHalted(parent) && (parent.failedChild === run.id || isSameCall)
  return !isCause || isLeftBehind(parent, runs)
}

/** A child conversation listens only while its parent is waiting for it. */
export function takesMessages(run: Run): boolean {
  const deaf = run.parent === null ? ['cancelled'] : ['cancelled', 'completed', 'failed', 'stopped']
  return run.policy.ledBy === 'model' && !isRemote(run) && !deaf.includes(run.status)
}

/** Manual calls are too many to list, unless one was left hanging. */
export function isNotable(run: Run): boolean {
  return !isManual(run) || run.status === 'interrupted' || run.status === 'waiting'
}

/** The run to open on: one that a crash cut short, else one in progress, else the latest. */
export function openingRun(runs: readonly Run[]): Run | undefined {
  const newestFirst = runs
    .filter((run) => run.parent === null && isNotable(run))
    .sort((a, b) => b.id - a.id)

  return (
    newestFirst.find((run) => run.status === 'interrupted') ??
    newestFirst.find((run) => run.status === 'running') ??
    newestFirst.find((run) => isUnderWay(run) || run.status === 'waiting') ??
    newestFirst.find((run) => run.turn === null) ??
    newestFirst[0]
  )
}
