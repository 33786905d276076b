import type { Reading, Value } from '../contract.ts'
import type { Holder } from './setpoint.ts'

const READ_TIMEOUT_MS = 2000

/** A fresh value or, from a PV that is away or silent, its last one as stale. */
export async function readPv<V extends Value>(channel: Holder<V>): Promise<Reading & { value: V }> {
  try {
    const { value, at, isValid } = await channel.get(READ_TIMEOUT_MS)
    const isUsable = typeof value === 'string' || Number.isFinite(value)
    return { value, at, quality: isValid && isUsable ? 'good' : 'stale' }
  } catch (error) {
    if (!channel.last) throw error
    return { value: channel.last.value, at: channel.last.at, quality: 'stale' }
  }
}
