import os from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'

/** The system's uptime may come in whole seconds, so a shorter sleep can't be told. */
const SHORTEST_SLEEP_MS = 2000

/**
 * Begins at the time of day, and then counts the time that passes, whatever the computer's clock is
 * set to. The monotonic timer may stand still while the computer sleeps, and its uptime doesn't.
 */
export class SteadyClock {
  #origin = Date.now() - performance.now()
  #lead = leadOfUptime()

  now(): number {
    const lead = leadOfUptime()
    if (lead - this.#lead > SHORTEST_SLEEP_MS) {
      this.#origin += lead - this.#lead
      this.#lead = lead
    }
    return Math.round(this.#origin + performance.now())
  }

  /** Looks again every second, since a timer doesn't run while the computer sleeps. */
  async wakeAt(time: number, signal: AbortSignal): Promise<void> {
    for (let ms = time - this.now(); ms > 0 && !signal.aborted; ms = time - this.now()) {
      await sleep(Math.min(ms, 1000), undefined, { signal }).catch(() => undefined)
    }
    signal.throwIfAborted()
  }
}

function leadOfUptime(): number {
  return os.uptime() * 1000 - performance.now()
}
