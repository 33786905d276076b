import type { Clock } from '../../common/clock.ts'
import { isReadInPassing, type LabParameter, read } from './lab-parameter.ts'

/** How long one reading may keep the next of its instrument waiting. */
const PATIENCE_MS = 250

/** How long a frame may wait for readings that it doesn't need, and only if they are old. */
const GRACE_MS = 100
const FRESH_MS = 5000

/**
 * Freshens parameters' last readings without holding anybody up. An instrument is asked for one
 * value at a time, so that a reading which is needed never finds a crowd on its line.
 */
export class BackgroundReader {
  readonly #sweeps = new Map<string, Promise<void>>()
  readonly #clock: Clock
  #isClosed = false

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Resolves when each has been asked for. An instrument's sweep that is under way is joined. */
  async refresh(parameters: readonly LabParameter[]): Promise<void> {
    const byInstrument = Map.groupBy(
      parameters.filter(isReadInPassing),
      ({ instrument }) => instrument,
    )
    await Promise.all([...byInstrument].map(([name, own]) => this.#sweepOnce(name, own)))
  }

  /** As `refresh`, but waits no longer than a frame may. */
  refreshBriefly(parameters: readonly LabParameter[]): Promise<void> {
    return this.#clock.waitAtMost(this.refresh(parameters), GRACE_MS)
  }

  close(): void {
    this.#isClosed = true
  }

  #sweepOnce(instrument: string, parameters: readonly LabParameter[]): Promise<void> {
    const sweep =
      this.#sweeps.get(instrument) ??
      this.#sweep(parameters).finally(() => this.#sweeps.delete(instrument))
    this.#sweeps.set(instrument, sweep)
    return sweep
  }

  async #sweep(parameters: readonly LabParameter[]): Promise<void> {
    for (const parameter of parameters) {
      if (this.#isClosed) return
      if (!parameter.last.isBeingRead) await this.#clock.waitAtMost(read(parameter), PATIENCE_MS)
    }
  }
}

/** Whether a sweep is worth a short wait: it is about to bring a value that is missing or old. */
export function isDue(parameter: LabParameter): boolean {
  const { last, clock } = parameter
  if (last.isBeingRead || !isReadInPassing(parameter)) return false
  if (last.quality !== 'good') return last.quality === undefined
  return clock.elapsed() - (last.good?.askedAt ?? 0) > FRESH_MS
}
