/** Making runs, and changing their status. */

import type { Json } from '../../common/json.ts'
import type { Value } from '../../instruments/contract.ts'
import { RUN_STOPPED } from '../executor/call-request.ts'
import { freshFields } from '../store/fresh-run.ts'
import { rootOf, withChildren, withParents } from '../store/lineage.ts'
import type { Checkpoint, Run, RunStatus } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { type Declaration, type NewRun, policyOf } from './declaration.ts'
import type { CheckpointNote } from './forecast.ts'
import { presentationOf } from './presentation.ts'
import type { Services } from './services.ts'

export const UNFINISHED: readonly RunStatus[] = [
  'queued',
  'running',
  'waiting',
  'paused',
  'stopped',
  'interrupted',
]

/** The condition for a run that has begun, and is neither halted nor waiting for the operator. */
export const IS_BUSY = `status IN ('queued', 'running') AND turn IS NULL`

export function createRun({ store, lab, toolbox }: Services, details: NewRun): Run {
  const { workflow, input, folder, parent = null, title = workflow.title(input) } = details
  const opening = workflow.opening?.(input)

  return store.commit(() => {
    const run = store.runs.insert({
      ...freshFields(lab, store.clock.now()),
      workflow: workflow.name,
      version: workflow.version,
      policy: policyOf(workflow, input),
      presentation: presentationOf(workflow, input, toolbox),
      title,
      input,
      folder,
      parent,
      branchedFrom: details.follows ?? null,
    })

    const { author, quotesOthers, objections } = details
    const signed = { ...(author && { author }), ...(quotesOthers && { quotesOthers }), objections }
    const beforeStart = { run: run.id, step: -1 }
    if (opening) {
      store.messages.append(beforeStart, { body: { role: 'user', ...signed, ...opening } })
    }

    const state = details.state ?? workflow.start(input)
    saveCheckpoint(store, workflow, { run: run.id, step: 0 }, state)
    return run
  })
}

/** A new run that begins at `checkpoint`. It has its ancestor's history and none of its grants. */
export function createBranch({ store, lab }: Services, checkpoint: Checkpoint): Run {
  const { id: ancestor, ...inherited } = store.runs.get(checkpoint.run)
  const { step, state, version, label, progress, parameters } = checkpoint

  return store.commit(() => {
    const run = store.runs.insert({
      ...inherited,
      ...freshFields(lab, store.clock.now()),
      lastLab: inherited.lastLab,
      parent: null,
      branchedFrom: checkpoint.id,
    })
    const copy = { state, version, label, progress, parameters, name: null, timeLeft: null }
    store.checkpoints.append({ run: run.id, step }, copy)

    // What the ancestor moved, the branch will move itself. The rest should be as it was.
    store.positions.track(run.id, store.positions.of(ancestor))
    store.safeStateChanges.note(run.id, store.safeStateChanges.of(rootOf(store, ancestor).id))
    if (run.policy.ledBy !== 'model')
      store.positions.forget([run.id], parametersVariedBy(store, ancestor))
    return run
  })
}

function parametersVariedBy(store: Store, run: number): string[] {
  const ranges = store.grants
    .where('run = ?', run)
    .flatMap(({ term }) => Object.entries(term.ranges))
  return ranges.flatMap(([id, allowed]) => (new Set<Value>(allowed).size > 1 ? id : []))
}

export function saveCheckpoint(
  store: Store,
  { version }: Pick<Declaration, 'version'>,
  place: Pick<Checkpoint, 'run' | 'step'>,
  state: Json,
  note: CheckpointNote & Partial<Pick<Checkpoint, 'timeLeft'>> = {},
): Checkpoint {
  const { label = null, progress = null, timeLeft = null } = note
  const parameters = store.positions.latest(place.run)
  const fields = { state, version, label, progress, parameters, timeLeft, name: null }
  return store.checkpoints.append(place, fields)
}

export function latestCheckpoint(store: Store, run: number): Checkpoint {
  const checkpoint = store.checkpoints.first('run = ? ORDER BY step DESC', run)
  if (!checkpoint) throw new Error(`Run ${run} is damaged: it has no checkpoint.`)
  return checkpoint
}

/** Spares the reading of the run's input, which may list thousands of sites. */
export function statusOf(store: Store, id: number): RunStatus {
  const select = store.sql<Pick<Run, 'status'>>('SELECT status FROM runs WHERE id = ?')
  return (select.get(id) ?? store.runs.get(id)).status
}

export function setStatus(store: Store, id: number, status: RunStatus): void {
  if (store.runs.get(id).status === status) return
  store.runs.update(id, { status, ending: null, turn: null, updatedAt: store.clock.now() })
}

/** Marks the runs that a dead engine was carrying out. One of them may just have had its answer. */
export function markInterrupted(store: Store): void {
  for (const { id } of [...store.runs.where(IS_BUSY), ...answeredRuns(store)]) {
    setStatus(store, id, 'interrupted')
  }
}

/** Below a run that needs Resume, a child that has had its answers is waiting for that alone. */
export function shareHalt(store: Store, child: number): void {
  const root = rootOf(store, child)
  if (root.status !== 'interrupted' && root.status !== 'paused') return

  const family = withParents(store, child).map(({ id }) => id)
  for (const { id } of answeredRuns(store)) {
    if (family.includes(id)) setStatus(store, id, root.status)
  }
}

/** Those marked as waiting, with no open question of their own or below them. */
function answeredRuns(store: Store): Run[] {
  const asking = store.questions.open().flatMap(({ run }) => withParents(store, run))
  return store.runs
    .where(`status = 'waiting' AND turn IS NULL`)
    .filter((run) => !asking.some(({ id }) => id === run.id))
}

/** Marks a run and its unfinished children, and skips the calls that they were waiting to make. */
export function windDown(store: Store, id: number, halt: 'stopped' | 'cancelled'): void {
  const run = store.runs.get(id)
  const tree = withChildren(store, run)

  // A remote caller is told that Stop ended its task, so nothing may take that up again.
  const status = run.policy.remote ? 'cancelled' : halt
  const affected = tree.filter((each) => each.id === id || UNFINISHED.includes(each.status))

  store.commit(() => {
    for (const each of affected) {
      dropPendingWork(store, each.id)
      setStatus(store, each.id, status)
    }
  })
}

/** Has each stopped run below `root` go on when its parent does, even if a model leads that. */
export function liftStop(store: Store, root: Run): void {
  const [, ...below] = withChildren(store, root)

  store.commit(() => {
    for (const { id, status } of below) if (status === 'stopped') setStatus(store, id, 'paused')
  })
}

/** As `windDown` to `cancelled`, and withdraws the doubts too. */
export function giveUp(store: Store, run: Run): void {
  const tree = withChildren(store, run).map(({ id }) => id)

  store.commit(() => {
    windDown(store, run.id, 'cancelled')
    for (const question of store.questions.open()) {
      if (tree.includes(question.run)) store.questions.withdraw(question.id)
    }
  })
}

/** A doubt stays open: neither Stop nor a failure tells how that call ended. */
export function dropPendingWork(store: Store, run: number): void {
  for (const question of store.questions.open()) {
    const lapses = question.run === run && question.body.kind !== 'in-doubt'
    if (lapses) store.questions.withdraw(question.id)
  }

  const pending = store.calls.where(`run = ? AND endedAt IS NULL AND status != 'started'`, run)
  for (const { id } of pending) {
    store.calls.update(id, {
      status: 'skipped',
      reason: RUN_STOPPED.reason,
      endedAt: store.clock.now(),
    })
  }
}
