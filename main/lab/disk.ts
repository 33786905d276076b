import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { freeBytesFor } from '../store/free-space.ts'

/** About 250 frames of 2048 x 2048 pixels at 16 bits. */
const LOW_BYTES = 2e9
const CHECK_MS = 5000
const HOUR_MS = 3_600_000

/** Reports each change of the warning, which is empty while the database has room. */
export async function watchDisk(
  database: string,
  report: (warning: string) => void,
  signal: AbortSignal,
  intervalMs = CHECK_MS,
): Promise<void> {
  let last = ''

  while (!signal.aborted) {
    const warning = await warningFor(database)
    if (warning !== last) report(warning)
    last = warning

    await sleep(intervalMs, undefined, { signal, ref: false }).catch(() => undefined)
  }
}

/** A full disk fails a commit every second, and the operator needs to hear of it once. */
export function atMostHourly(tell: (reason: string) => void): (reason: string) => void {
  let toldAt = -Infinity

  return (reason) => {
    if (performance.now() - toldAt < HOUR_MS) return
    toldAt = performance.now()
    tell(reason)
  }
}

async function warningFor(database: string): Promise<string> {
  const free = await freeBytesFor(database)
  if (free >= LOW_BYTES) return ''

  const left = free < 1e9 ? `${Math.floor(free / 1e6)} MB` : `${(free / 1e9).toFixed(1)} GB`
  return (
    `The disk is nearly full: ${left} left in ${dirname(database)}. Free some space, ` +
    "since nothing is sent to an instrument once it can't be recorded."
  )
}
