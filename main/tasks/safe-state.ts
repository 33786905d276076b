import type { Value } from '../../instruments/contract.ts'
import { messageOf } from '../../instruments/errors.ts'
import type { Call, Values } from '../store/records.ts'
import type { Brakes } from '../tools/brakes.ts'
import type { Sender } from '../tools/call-request.ts'
import { READ_ONLY } from '../tools/guards.ts'
import { agrees, instrumentOf } from '../tools/lab-parameter.ts'
import { snapshotOf } from '../tools/snapshot.ts'
import { Journal } from './journal.ts'
import { operatorCall } from './operator-call.ts'
import { createRun } from './run-rows.ts'
import type { Services } from './services.ts'

export interface MadeSafe {
  /** A sentence for each thing that could not be stopped or set. */
  readonly problems: readonly string[]
  /** What the parameters that it changed were before. */
  readonly before: Values
}

/** Stops every instrument, and puts each in its safe state as soon as it has stopped. */
export async function makeSafe(services: Services, brakes: Brakes): Promise<MadeSafe> {
  if (services.lab.readOnly) return { problems: [`${READ_ONLY} Stop sent nothing.`], before: {} }

  const safeValues = Object.entries(services.toolbox.safeValues)
  const problems: string[] = []
  const before: Record<string, Value> = {}

  async function secure(instrument: string): Promise<void> {
    const unreached = await brakes.apply([instrument])
    if (!brakes.hasStandIn(instrument)) problems.push(...unreached)

    for (const [id, value] of safeValues.filter(([id]) => instrumentOf(id) === instrument)) {
      try {
        const [move] = (await setAtOnce(services, 'Safe state', id, value)).moves
        if (move && move.from !== value) before[id] = move.from
      } catch (error) {
        problems.push(`The safe state of ${id} was not reached: ${messageOf(error)}`)
      }
    }
  }

  await Promise.all(brakes.instruments.map(secure))
  return { problems, before }
}

/**
 * Undoes the safe state, last first, but for what somebody has changed since, and what would trip
 * an interlock again. Throws if it fails.
 */
export async function leaveSafeState(services: Services, before: Values, stopped: AbortSignal) {
  const { toolbox, interlocks } = services

  for (const [id, safe] of Object.entries(toolbox.safeValues).toReversed()) {
    const earlier = before[id]
    if (earlier === undefined || interlocks.wouldTrip(id, earlier)) continue

    const parameter = toolbox.parameter(id)
    const { [id]: now = Number.NaN } = await snapshotOf([parameter])
    stopped.throwIfAborted()
    if (agrees(parameter, now, safe)) {
      await setAtOnce(services, 'Interlock over', id, earlier, stopped)
    }
  }
}

/** Records the move as a run of its own. Throws unless it succeeds. */
async function setAtOnce(
  services: Services,
  occasion: string,
  id: string,
  value: Value,
  stopped = new AbortController().signal,
): Promise<Call> {
  const { store, executor, toolbox, lab } = services
  const { instrument, name } = toolbox.parameter(id)
  const input = { tool: `${instrument}.set`, input: { [name]: value } }
  const title = `${occasion}: ${id} ${value}`
  const run = createRun(services, { workflow: operatorCall, input, folder: lab.folder, title })

  const journal = new Journal(store, { run: run.id, step: 0 })
  const request = { ...journal.place, key: journal.nextKey('call'), ...input }
  const sponsors = [{ run: run.id, confined: false }]
  const sender: Sender = { sponsors, folder: lab.folder, stopped, halted: stopped }
  const call = await executor.executeAtOnce({ ...request, askedBy: 'operator' }, sender)

  const ending =
    call.status === 'succeeded'
      ? ({ status: 'completed', result: call.result } as const)
      : ({ status: 'failed', error: call.reason, failedCall: call.id } as const)
  store.runs.update(run.id, { ...ending, updatedAt: Date.now() })

  if (ending.status === 'failed') throw new Error(call.reason ?? call.status)
  return call
}
