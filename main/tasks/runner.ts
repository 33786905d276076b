import { setImmediate as yieldThread } from 'node:timers/promises'
import { messageOf } from '../../common/errors.ts'
import type { Json, JsonObject } from '../../common/json.ts'
import { parseInput } from '../executor/parse-input.ts'
import { withChildren } from '../store/lineage.ts'
import type { Checkpoint } from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import { CallFailed } from './calls.ts'
import { ChildFailed } from './child-run.ts'
import { Halt } from './halt.ts'
import { Journal } from './journal.ts'
import { endStaleGrants } from './lease/stale-approval.ts'
import { RunContext } from './run-context.ts'
import {
  dropPendingWork,
  latestCheckpoint,
  saveCheckpoint,
  setStatus,
  windDown,
} from './run-rows.ts'
import { askAboutSafeState } from './take-instruments.ts'
import type { StepResult, Workflow } from './workflow.ts'
import { obtainGrant } from './workflow-grant.ts'

/** Takes a run from its last checkpoint until it ends or halts, and records which. */
export async function carryOut(run: ActiveRun): Promise<void> {
  const { store, emit } = run.services
  try {
    await takeSteps(run)
  } catch (error) {
    const hasFailed = run.haltedBy === undefined
    if (hasFailed) run.surroundings.onFailure(run)

    // Effects beside the one that threw start nothing more, and Stop can reach them till they end.
    run.halt(new Halt('paused'))
    await run.quiet()
    run.letGo()

    const onDelay = (text: string) => emit({ kind: 'delay', run: run.id, text })
    await store.insist(() => recordEnd(run, error, hasFailed), onDelay)
  } finally {
    run.letGo()
  }
}

async function takeSteps(run: ActiveRun): Promise<void> {
  const { store } = run.services
  const { workflow } = run
  const input = parseInput(workflow.name, workflow.input, store.runs.get(run.id).input)
  if (workflow.opening) endStaleGrants(run)
  if (workflow.grant) await obtainGrant(run, input)
  if (run.isNumerical) await begin(run)
  if (workflow.background) await askAboutSafeState(run)

  let checkpoint: Checkpoint | undefined = latestCheckpoint(store, run.id)
  while (checkpoint) {
    checkpoint = await takeStep(run, input, checkpoint)
    if (!run.isNumerical) run.letGo()

    // Instant instruments never leave the thread free by themselves, and Stop must get in.
    if (checkpoint) await yieldThread()
  }
}

/** A run that is new notes where its parameters are. One that comes back first replays its step. */
async function begin(run: ActiveRun): Promise<void> {
  if (run.services.store.positions.of(run.id).length === 0) await run.takeInstruments()
}

/** Returns the next checkpoint, or nothing if the run has completed. */
async function takeStep(run: ActiveRun, input: JsonObject, from: Checkpoint) {
  const { store } = run.services
  const atCheckpoint: (() => void)[] = []
  const context = new RunContext(run, input, new Journal(store, from), atCheckpoint)

  run.halted.throwIfAborted()
  const result = await run.workflow.step(stateOf(run.workflow, from), context)

  // A workflow that catches errors must not pass off a halted step as a finished one.
  if (run.isNumerical) run.halted.throwIfAborted()

  return store.commit(() => {
    for (const write of atCheckpoint) write()
    return commitStep(run, from, result)
  })
}

function commitStep(run: ActiveRun, from: Checkpoint, result: StepResult<Json>) {
  const { store } = run.services
  const place = { run: run.id, step: from.step + 1 }
  const note = result.kind === 'next' ? result.note : {}
  const timeLeft = run.forecast.endStep(from.progress, note)
  const checkpoint =
    result.state === undefined
      ? undefined
      : saveCheckpoint(store, run.workflow, place, result.state, { ...note, timeLeft })

  const hasMail = () => store.inbox.first('run = ? AND delivered = 0', run.id) !== undefined
  if (result.kind === 'next' || (checkpoint && hasMail())) return checkpoint

  store.runs.update(run.id, { status: 'completed', result: result.result, updatedAt: Date.now() })
  return undefined
}

function stateOf(workflow: Workflow, { state, version }: Checkpoint): Json {
  if (version === workflow.version) return workflow.state.parse(state)
  if (version < workflow.version && workflow.migrate) return workflow.migrate(state, version)

  throw new Error(
    `This run was left by version ${version} of ${workflow.name}, ` +
      `which version ${workflow.version} can't continue.`,
  )
}

function recordEnd(run: ActiveRun, error: unknown, hasFailed: boolean): void {
  const { store } = run.services
  const halt = run.haltedBy?.status

  if (halt === 'stopped' || halt === 'cancelled') windDown(store, run.id, halt)
  else if (hasFailed) recordFailure(run, error)
  else if (halt === 'paused') setStatus(store, run.id, 'paused')
}

function recordFailure(run: ActiveRun, error: unknown): void {
  const { store } = run.services
  for (const { id } of withChildren(store, store.runs.get(run.id))) dropPendingWork(store, id)

  store.runs.update(run.id, {
    status: 'failed',
    error: messageOf(error),
    failedCall: error instanceof CallFailed ? error.call.id : null,
    failedChild: error instanceof ChildFailed ? error.child.id : null,
    updatedAt: Date.now(),
  })
}
