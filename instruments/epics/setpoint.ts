import { ContactLost } from '../../common/errors.ts'
import { clamp } from '../../common/numbers.ts'
import type { Operation } from '../contract.ts'
import { beforeSending, type Channel } from './channel-access/channel.ts'

export interface Setpoint {
  readonly pv: Channel
  readonly readback: Channel | undefined
  /** How long the readback must stay at the target. */
  readonly settleMs: number
  readonly canStop: boolean
}

export interface Goal {
  readonly value: number
  isReached(readback: number): boolean
  /** The share of the way that lies behind. */
  progress?(from: number, now: number): number
}

/** A monitor is silent within its deadband, so the readback is also asked this often. */
const POLL_MS = 200

/** After Stop, how long a write that nothing can halt may take to end by itself. */
const GRACE_MS = 1000

/** Writes a setpoint once, and waits for its readback to arrive and stay. */
export async function writeSetpoint(setpoint: Setpoint, goal: Goal, operation: Operation) {
  const { pv, readback, canStop } = setpoint
  const start = await beforeSending(async () => readback?.get())

  await putAndFollow(pv, goal.value, canStop, operation.signal, async (signal) => {
    if (!(await pv.get()).isValid) {
      throw new ContactLost(`${pv.name} was written, but is in INVALID alarm.`)
    }
    if (!readback || !start) return

    const watched = AbortSignal.any([signal, pv.lost, readback.lost])
    await arrive(readback, goal, setpoint.settleMs, watched, (now) => {
      const fraction = goal.progress?.(start.value, now) ?? Number.NaN
      if (Number.isFinite(fraction)) operation.progress(clamp(fraction, 0, 1))
    })
  })
}

/**
 * Puts with completion, and then follows what that began. Where Stop has no PV to write, the
 * hardware goes on, so a put that doesn't soon end by itself is in doubt, and not stopped.
 */
export async function putAndFollow(
  channel: Channel,
  value: number,
  canStop: boolean,
  stopped: AbortSignal,
  follow: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const abandoned = new AbortController()
  const unstoppable = `${channel.name} was written, and has no stop, so it may still be acting.`
  let isSent = false
  let timer: NodeJS.Timeout | undefined

  function onStop(): void {
    if (canStop || !isSent) abandoned.abort(stopped.reason)
    else timer = setTimeout(() => abandoned.abort(new ContactLost(unstoppable)), GRACE_MS)
  }

  stopped.throwIfAborted()
  stopped.addEventListener('abort', onStop)
  try {
    await channel.put(value, abandoned.signal, () => {
      isSent = true
    })
    await follow(abandoned.signal)
  } finally {
    clearTimeout(timer)
    stopped.removeEventListener('abort', onStop)
  }
}

async function arrive(
  readback: Channel,
  goal: Goal,
  settleMs: number,
  signal: AbortSignal,
  onValue: (value: number) => void,
): Promise<void> {
  let arrivedAt: number | undefined

  for (;;) {
    const { value, isValid } = await readback.get()
    const now = performance.now()
    arrivedAt = isValid && goal.isReached(value) ? (arrivedAt ?? now) : undefined
    if (arrivedAt !== undefined && now - arrivedAt >= settleMs) return

    onValue(value)
    await readback.changed(POLL_MS, signal)
  }
}
