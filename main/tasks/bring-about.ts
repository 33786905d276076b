/**
 * Sends what a run's conditions lack. These calls follow the instruments as they are, and not the
 * journal, so that a re-entered step measures under the right ones whatever has come between.
 */
import type { Value } from '../../instruments/contract.ts'
import type { CallRequest } from '../executor/call-request.ts'
import type { Need } from '../executor/pending-call.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { Values } from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import { CallFailed, completeCall, latestAttempt } from './calls.ts'
import { takeInstruments } from './take-instruments.ts'

/** The effect for whose sake the calls are made. Their keys begin with its own. */
type Cause = Pick<CallRequest, 'run' | 'step' | 'key'>

/** As `takeInstruments`, and the run's conditions are then in force for any call but a set. */
export async function takeUnderConditions(run: ActiveRun, cause: Cause, need: Need) {
  const { settings, light } = run.conditions
  await takeInstruments(run, need)
  if (settings && !need.isSet) await bringAbout(run, cause, settings, light)
}

/** The run must have its instruments. Presets go first, so that they undo nothing, and light last. */
export async function bringAbout(
  run: ActiveRun,
  cause: Cause,
  settings: Values,
  light: Values = {},
) {
  const { conditions, lease } = run
  const wanted = { ...settings, ...light }
  const send = senderFor(run, cause)

  while (Object.keys(conditions.lacking(wanted)).length > 0) {
    const { looks } = lease
    for (const group of [...presetsAmong(run.services.toolbox, settings), settings, light]) {
      await send(group)
    }

    // A call that had to wait has let go of the instruments, and the light has been put back.
    await takeInstruments(run)
    if (lease.looks === looks) conditions.noteArrival(wanted)
  }
}

/** Throws CallFailed if the light may still be on. */
export async function putBack(run: ActiveRun): Promise<void> {
  if (!run.conditions.isLit) return

  const [failed] = await run.conditions.putBack(run)
  if (failed) throw new CallFailed(failed)
}

/** Sets those of some values that are lacking, with one call to each instrument. */
function senderFor(run: ActiveRun, cause: Cause) {
  const { conditions, services } = run
  const { toolbox } = services
  const stages = toolbox.imagers.flatMap(({ axes }) => Object.values(axes ?? {}))
  const grantedTo = conditions.owner.id
  let count = 0

  async function complete(request: CallRequest): Promise<void> {
    const call = await completeCall(run, request, (need) => takeInstruments(run, need))
    if (call.status !== 'succeeded') throw new CallFailed(call)
  }

  /** What an earlier entry into the step left unfinished is seen to first. */
  async function call(tool: string, input: Values): Promise<void> {
    for (;;) {
      const place = { ...cause, key: `${cause.key}/set:${count++}` }
      const request = { ...place, tool, input, askedBy: 'workflow', grantedTo } as const
      const earlier = latestAttempt(run, request)
      if (!earlier) return complete(request)

      const isUnfinished = earlier.status !== 'succeeded'
      if (isUnfinished) await complete({ ...request, tool: earlier.tool, input: earlier.asked })
    }
  }

  return async (values: Values): Promise<void> => {
    const lacking = conditions.lacking(values)
    if (stages.some(({ id }) => id in lacking)) await putBack(run)

    conditions.noteSending(lacking)
    for (const [instrument, input] of byInstrument(toolbox, lacking)) {
      await call(`${instrument}.set`, input)
    }
    conditions.noteArrival(lacking)
  }
}

/** Each by itself and in their order, so that the later of two which overlap holds. */
function presetsAmong(lab: Toolbox, values: Values): Values[] {
  const presets = Object.entries(values).filter(([id]) => {
    const { instrument, driver } = lab.parameter(id)
    const changed = Object.keys(driver.alsoChanges ?? {})
    return driver.kind === 'choice' && changed.some((name) => `${instrument}.${name}` in values)
  })
  return presets.map(([id, value]) => ({ [id]: value }))
}

function byInstrument(lab: Toolbox, values: Values): Map<string, Values> {
  const inputs = new Map<string, Record<string, Value>>()
  for (const [id, value] of Object.entries(values)) {
    const { instrument, name } = lab.parameter(id)
    inputs.set(instrument, { ...inputs.get(instrument), [name]: value })
  }
  return inputs
}
