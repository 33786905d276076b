import type { Clock } from '../../common/clock.ts'

/** The system's uptime may come in whole seconds, so a shorter sleep can't be told. */
const SHORTEST_SLEEP_MS = 2000

/**
 * Begins at the time of day, and then counts the time that passes, whatever the computer's clock is
 * set to, and also while the computer sleeps.
 */
export class SteadyClock {
  readonly #clock: Clock
  #origin: number
  #lead: number

  constructor(clock: Clock) {
    this.#clock = clock
    this.#origin = clock.now() - clock.elapsed()
    this.#lead = clock.uptime() - clock.elapsed()
  }

  now(): number {
    const lead = this.#clock.uptime() - this.#clock.elapsed()
    if (lead - this.#lead > SHORTEST_SLEEP_MS) {
      this.#origin += lead - this.#lead
      this.#lead = lead
    }
    return Math.round(this.#origin + this.#clock.elapsed())
  }

  /** Looks again every second, since a timer doesn't run while the computer sleeps. */
  async wakeAt(time: number, signal: AbortSignal): Promise<void> {
    for (let ms = time - this.now(); ms > 0; ms = time - this.now()) {
      await this.#clock.sleep(Math.min(ms, 1000), { signal })
    }
    signal.throwIfAborted()
  }
}
