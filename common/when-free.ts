/**
 * Windows can't rename a file that is open, nor replace one. A virus scanner or an indexer opens
 * each new file for a moment, so there a refusal is worth another try.
 */
import { setTimeout as sleep } from 'node:timers/promises'

const PAUSES_MS = [5, 10, 20, 40, 80, 160, 320, 640, 1280]

/** These hold up the thread that serves Stop, so they add up to a third of a second. */
const BLOCKING_PAUSES_MS = PAUSES_MS.slice(0, 6)

const IN_USE = ['EACCES', 'EBUSY', 'EPERM']

export async function whenFree(attempt: () => Promise<void>, platform = process.platform) {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt()
    } catch (error) {
      if (!isInUse(error, platform)) throw error
      await sleep(pause)
    }
  }
  return attempt()
}

export function whenFreeSync(attempt: () => void, platform = process.platform): void {
  for (const pause of BLOCKING_PAUSES_MS) {
    try {
      attempt()
      return
    } catch (error) {
      if (!isInUse(error, platform)) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause)
    }
  }
  attempt()
}

function isInUse(error: unknown, platform: NodeJS.Platform): boolean {
  return platform === 'win32' && IN_USE.includes((error as NodeJS.ErrnoException).code ?? '')
}
