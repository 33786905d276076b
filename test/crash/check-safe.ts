/** The rules on the safe state. They go by the instrument's own ledger. */
import { setTimeout as sleep } from 'node:timers/promises'
import { breach } from './breach.ts'
import { FAULTS } from './faults.ts'
import { isSafeState } from './ledger.ts'

export const SAFE_WITHIN_MS = 10_000

const LOOK_MS = 20

/** Resolves to whether `isSo` came true in the time that the safe state is given. */
export async function comesTrue(isSo, since = Date.now()): Promise<boolean> {
  while (!isSo()) {
    if (Date.now() - since > SAFE_WITHIN_MS) return false
    await sleep(LOOK_MS)
  }
  return true
}

/** Returns how long the shutter took to close, or nothing if it had been closed all along. */
export function checkSafe({ ledger, state }, { fault, at }, since = at): number | undefined {
  const after = `after this: ${FAULTS[fault].label}.`
  if (state.shutter === 'open') throw breach('safe', `The shutter was left open ${after}`)

  const closing = ledger.find((entry) => entry.hasClosed && entry.at >= at)
  if (!closing) return undefined

  const ms = closing.at - since
  if (ms > SAFE_WITHIN_MS) throw breach('safe', `The shutter took ${ms} ms to close ${after}`)
  return closing.at - at
}

export function checkStill(entries): void {
  const other = entries.find((entry) => !isSafeState(entry))
  if (other) throw breach('still', `Starting up sent ${JSON.stringify(other.input)}.`)
}

/** Whether each time that this process sent the safe state has a row of its own. */
export function isRecorded({ pid, connectedAt }, ledger, records): boolean {
  const sent = ledger
    .filter((entry) => entry.pid === pid && entry.at >= connectedAt)
    .filter(isSafeState)
  const isOwn = ({ startedAt }) => startedAt >= connectedAt && startedAt <= sent.at(-1)?.at
  return records.filter(isOwn).length >= sent.length
}

/** Only a process that was killed may have sent the safe state and not recorded it. */
export function checkSafeRecord({ ledger, clients }, killed, records): void {
  const lax = clients.find((each) => !killed.has(each.pid) && !isRecorded(each, ledger, records))
  if (lax)
    throw breach('recorded', `Process ${lax.pid} never recorded the safe state that it sent.`)

  const confirmed = records.filter(({ status }) => status === 'succeeded')
  if (confirmed.length > ledger.filter(isSafeState).length) {
    throw breach('truthful', 'The record has a safe state that the instrument never got.')
  }
}

/** At the end, since a bridge's report may have had to wait for the next engine. */
export function checkBridgeRecord(ledger, calls): void {
  const closed = ledger.filter(({ isOrphan, hasClosed }) => isOrphan && hasClosed)
  const recorded = calls.filter(({ reason }) => reason?.includes('its bridge sent it'))
  if (recorded.length < closed.length) {
    throw breach(
      'bridge',
      `Of ${closed.length} closings by a bridge, ${recorded.length} are recorded.`,
    )
  }
}
