import type { Clock } from '../../common/clock.ts'
import { ContactLost, InputError, messageOf } from '../../common/errors.ts'
import type { Json } from '../../common/json.ts'
import { unlessAborted } from '../../common/signals.ts'
import { WriteFailure } from '../store/connection.ts'
import type { Outcome } from '../store/records.ts'
import { STOP_GRACE_MS } from './guard/brakes.ts'
import { LimitBroken } from './limits.ts'
import type { Plan, ToolContext } from './tool.ts'

export type Ending = {
  readonly status: Outcome
  readonly result: Json
  readonly reason: string | null
  readonly hasBrokenLimit?: boolean
}

export interface Supervision {
  readonly stopped: AbortSignal
  readonly context: Omit<ToolContext, 'signal'>
  /** Stops the call's instruments, and tells what it could not reach. */
  brake(): Promise<string[]>
}

/** A stopped call has come to rest, but at a cost that its outcome must tell. */
export class LostToStop extends Error {}

/** Runs an act once, and says how it ended. Never rejects. */
export async function superviseAct(plan: Plan, supervision: Supervision): Promise<Ending> {
  const { stopped, brake } = supervision
  const { running, outcome, abandon } = launch(plan, supervision)

  // Braking in the same instant as Stop joins its command. A later one could halt the safe state.
  let braking: Promise<string[]> | undefined
  const onStop = () => {
    braking = brake()
  }
  stopped.addEventListener('abort', onStop)

  try {
    return succeeded(await outcome)
  } catch (error) {
    abandon()
    const { clock } = supervision.context
    if (braking) return await endAfterStop(running, await braking, clock, plan.graceMs)
    if (error instanceof WriteFailure) return ended('in-doubt', error.message)
    if (error instanceof LimitBroken)
      return { ...ended('failed', error.message), hasBrokenLimit: true }
    if (!(error instanceof ContactLost)) return ended('failed', messageOf(error))

    // The instrument may still be at it, with nobody watching.
    await brake()
    return ended('in-doubt', error.message)
  } finally {
    stopped.removeEventListener('abort', onStop)
  }
}

/** Runs a read, and repeats it once if contact was lost. Never rejects. */
export async function superviseRead(plan: Plan, supervision: Supervision): Promise<Ending> {
  for (let isRepeat = false; ; isRepeat = true) {
    const { outcome, abandon } = launch(plan, supervision)
    try {
      return succeeded(await outcome)
    } catch (error) {
      abandon()
      if (supervision.stopped.aborted) return ended('stopped', 'Stopped by the operator.')
      if (error instanceof InputError) return ended('refused', error.message)
      if (isRepeat || !(error instanceof ContactLost)) return ended('failed', messageOf(error))
    }
  }
}

function launch(plan: Plan, { stopped, context }: Supervision) {
  const controller = new AbortController()
  const abandon = () => controller.abort()
  stopped.addEventListener('abort', abandon)

  const running = (async () => plan.run({ ...context, signal: controller.signal }))()
  const outcome = context.clock.deadline(
    unlessAborted(running, stopped),
    plan.timeoutMs,
    plan.summary,
  )
  return {
    running,
    abandon,
    outcome: outcome.finally(() => stopped.removeEventListener('abort', abandon)),
  }
}

/** A call may still finish as Stop arrives. One that Stop couldn't reach may be going on. */
async function endAfterStop(
  running: Promise<Json>,
  problems: string[],
  clock: Clock,
  graceMs = STOP_GRACE_MS,
): Promise<Ending> {
  try {
    return succeeded(await clock.deadline(running, graceMs, 'The stopped call'))
  } catch (error) {
    if (problems.length > 0) return ended('in-doubt', problems.join(' '))
    if (error instanceof ContactLost) return ended('in-doubt', error.message)
    const cost = error instanceof LostToStop ? ` ${error.message}` : ''
    return ended('stopped', `Stopped by the operator.${cost}`)
  }
}

function succeeded(result: Json): Ending {
  return { status: 'succeeded', result, reason: null }
}

export function ended(status: Outcome, reason: string): Ending {
  return { status, result: null, reason }
}
