import { setImmediate as yieldThread } from 'node:timers/promises'
import { messageOf } from '../../common/errors.ts'
import type { Json, JsonObject } from '../../common/json.ts'
import { warningOf } from '../../common/presentation.ts'
import { Denied } from '../executor/approvals.ts'
import { parseInput } from '../executor/parse-input.ts'
import { WriteFailure } from '../store/connection.ts'
import { withChildren } from '../store/lineage.ts'
import type { Checkpoint, RunEnding } from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import { putBack } from './bring-about.ts'
import { CallFailed } from './calls.ts'
import { ChildFailed } from './child-run.ts'
import { Halt } from './halt.ts'
import { Journal } from './journal.ts'
import { presentationWith } from './presentation.ts'
import type { RunContext, Step } from './run-context.ts'
import {
  dropPendingWork,
  latestCheckpoint,
  saveCheckpoint,
  setStatus,
  windDown,
} from './run-rows.ts'
import { askAboutSafeState, takeInstruments } from './take-instruments.ts'
import type { StepResult, Workflow } from './workflow.ts'
import { obtainGrant } from './workflow-grant.ts'

/** A run, with all that the runner needs to take its steps. */
export interface Job {
  readonly run: ActiveRun
  readonly workflow: Workflow
  contextFor(step: Step): RunContext
  /** A step has thrown, and the run is about to be recorded as failed. */
  onFailure(): void
}

/** Takes a run from its last checkpoint until it ends or halts, and records which. */
export async function runToEnd(job: Job): Promise<void> {
  const { run } = job
  const { store, emit } = run.services
  try {
    await takeSteps(job)
  } catch (error) {
    const hasFailed = run.haltedBy === undefined
    if (hasFailed) job.onFailure()

    // Effects beside the one that threw start nothing more, and Stop can reach them till they end.
    run.halt(new Halt('paused'))
    await run.quiet()

    // A database that can take no call is about to say so, and has had the safe state sent.
    await run.conditions.putBackOrAlert(run).catch(() => undefined)
    run.lease.release()

    const onDelay = (text: string) => emit({ kind: 'delay', run: run.id, text })
    await store.insist(() => recordEnd(run, error, hasFailed), onDelay)
  } finally {
    run.lease.end()
  }
}

async function takeSteps(job: Job): Promise<void> {
  const { run, workflow } = job
  const { store } = run.services
  const input = parseInput(workflow.name, workflow.input, store.runs.get(run.id).input)
  await prepare(job, input)

  let checkpoint: Checkpoint | undefined = latestCheckpoint(store, run.id)
  while (checkpoint) {
    checkpoint = await takeStep(job, input, checkpoint)
    if (run.policy.lease !== 'run') run.lease.release()

    // Instant instruments never leave the thread free by themselves, and Stop must get in.
    if (checkpoint) await yieldThread()
  }
}

async function prepare({ run, workflow }: Job, input: JsonObject): Promise<void> {
  const { policy, lease, id } = run
  const { store, grants, toolbox } = run.services

  // A numerical run asks whether to go on in a changed lab, but a model is only told.
  if (policy.ledBy === 'model') grants.lapse(id, lease.redefined([...toolbox.instruments.keys()]))
  if (policy.approval === 'up-front') await obtainGrant(run, workflow, input)
  if (policy.background) await askAboutSafeState(run)

  const light = workflow.during?.(input)
  if (light) run.conditions.light = light

  // A run that is new notes where its parameters are. One that is resumed first replays its step.
  if (policy.lease === 'run' && store.positions.of(id).length === 0) await takeInstruments(run)
}

/** Returns the next checkpoint, or nothing if the run has completed. */
async function takeStep(job: Job, input: JsonObject, from: Checkpoint) {
  const { run, workflow } = job
  const { store } = run.services
  const step: Step = { run, input, journal: new Journal(store, from), atCheckpoint: [] }

  run.halted.throwIfAborted()
  run.ranOutOf = undefined
  const result = await workflow.step(stateOf(workflow, from), job.contextFor(step))

  // A workflow that catches errors must not pass off a halted step as a finished one.
  if (run.policy.lease === 'run') run.halted.throwIfAborted()
  if (result.kind === 'done' && run.conditions.isLit) await putBack(run)

  return store.commit(() => {
    for (const write of step.atCheckpoint) write()
    return commitStep(job, from, result)
  })
}

function commitStep({ run, workflow }: Job, from: Checkpoint, result: StepResult<Json>) {
  const { store, clock, toolbox } = run.services
  const place = { run: run.id, step: from.step + 1 }
  const note = result.kind === 'next' ? result.note : {}
  const timeLeft = run.forecast.endStep(from.progress, note, clock.elapsed())
  const checkpoint =
    result.state === undefined
      ? undefined
      : saveCheckpoint(store, workflow, place, result.state, { ...note, timeLeft })

  const hasMail = () => store.inbox.first('run = ? AND delivered = 0', run.id) !== undefined
  if (result.kind === 'next' || (checkpoint && hasMail())) return checkpoint

  store.runs.update(run.id, {
    status: 'completed',
    ending: endingWith(run, result.result),
    result: result.result,
    presentation: presentationWith(result.result, store.runs.get(run.id), toolbox),
    updatedAt: store.clock.now(),
  })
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

function endingWith({ ranOutOf, policy }: ActiveRun, result: Json): RunEnding | null {
  if (ranOutOf === 'rounds') return 'out-of-rounds'
  return policy.ledBy === 'workflow' && warningOf(result) ? 'warning' : null
}

function recordFailure(run: ActiveRun, error: unknown): void {
  const { store } = run.services
  for (const { id } of withChildren(store, store.runs.get(run.id))) dropPendingWork(store, id)

  store.runs.update(run.id, {
    status: 'failed',
    ending: endingOf(run, error),
    error: messageOf(error),
    ...culpritOf(error),
    updatedAt: store.clock.now(),
  })
}

/** A workflow that is refused one of its calls has failed. A single call is only refused. */
function endingOf({ policy }: ActiveRun, error: unknown): RunEnding | null {
  if (error instanceof Denied) return 'denied'
  if (error instanceof ChildFailed) return error.child.ending
  if (!(error instanceof CallFailed)) return null

  const { status } = error.call
  const isOwnOutcome = status === 'denied' || (status === 'refused' && policy.ledBy === 'operator')
  return isOwnOutcome ? status : null
}

/** What resuming will try again. A full disk leaves standing what an earlier resume asked for. */
function culpritOf(error: unknown) {
  if (error instanceof WriteFailure) return {}

  return {
    failedCall: error instanceof CallFailed ? error.call.id : null,
    failedChild: error instanceof ChildFailed ? error.child.id : null,
  }
}
