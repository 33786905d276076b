import { ContactLost } from '../../common/errors.ts'
import type { Operation, Value } from '../contract.ts'
import { beforeSending } from './channel-access/pv.ts'

/** A PV of numbers or of text. */
export interface Holder<V extends Value> {
  readonly name: string
  readonly last: Held<V> | undefined
  get(timeoutMs?: number): Promise<Held<V>>
  put(value: V, signal: AbortSignal, onSent: () => void): Promise<void>
}

type Held<V> = { readonly value: V; readonly at: number; readonly isValid: boolean }

export interface Setpoint<Kind> {
  readonly pv: Kind
  readonly readback: Kind | undefined
  readonly canStop: boolean
}

/** After Stop, how long a write that nothing can halt may take to end by itself. */
const GRACE_MS = 1000

/** Writes a setpoint once, unless its readback is away. The lab waits for that to follow. */
export async function writeSetpoint<V extends Value>(
  setpoint: Setpoint<Holder<V>>,
  value: V,
  { signal }: Operation,
) {
  const { pv, readback, canStop } = setpoint
  await beforeSending(async () => readback?.get())

  await putAndFollow(pv, value, canStop, signal, async () => {
    if ((await pv.get()).isValid) return
    throw new ContactLost(`${pv.name} was written, but is in INVALID alarm.`)
  })
}

/**
 * Puts with completion, and then follows what that began. Where Stop has no PV to write, the
 * hardware goes on, so a put that doesn't soon end by itself is in doubt, and not stopped.
 */
export async function putAndFollow<V extends Value>(
  channel: Holder<V>,
  value: V,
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
