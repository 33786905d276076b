import type { Clock } from '../../../common/clock.ts'
import { messageOf } from '../../../common/errors.ts'
import type { Instrument } from '../../../instruments/contract.ts'

/** How long an instrument has to acknowledge Stop, and then to end the call that was running. */
export const STOP_GRACE_MS = 2000

/** Calls `stop()` on instruments, past the queue, and once for all who ask at the same time. */
export class Brakes {
  readonly #instruments: ReadonlyMap<string, Instrument>
  readonly #clock: Clock
  readonly #underWay = new Map<string, Promise<string[]>>()

  constructor(instruments: ReadonlyMap<string, Instrument>, clock: Clock) {
    this.#clock = clock
    this.#instruments = instruments
  }

  canStop(names: readonly string[]): boolean {
    return names.every((name) => this.#instruments.get(name)?.stop !== undefined)
  }

  /** Whether the lab sets another instrument's parameter in place of stopping this one. */
  hasStandIn(name: string): boolean {
    const usesStandIn = ([other, { stopBy, reaches = [] }]: [string, Instrument]) =>
      stopBy !== undefined && [other, ...reaches].includes(name)
    return !this.canStop([name]) && [...this.#instruments].some(usesStandIn)
  }

  /** Resolves with a sentence for each instrument that could not be stopped. Never rejects. */
  async apply(names: readonly string[]): Promise<string[]> {
    const problems = await Promise.all(names.map((name) => this.#stopOnce(name)))
    return problems.flat()
  }

  #stopOnce(name: string): Promise<string[]> {
    const stopping =
      this.#underWay.get(name) ?? this.#stop(name).finally(() => this.#underWay.delete(name))
    this.#underWay.set(name, stopping)
    return stopping
  }

  async #stop(name: string): Promise<string[]> {
    const instrument = this.#instruments.get(name)
    if (!instrument?.stop) return [`Stop can't reach ${name}: it has no way to be stopped.`]

    try {
      await this.#clock.deadline(instrument.stop(), STOP_GRACE_MS, name)
      return []
    } catch (error) {
      return [`Stop did not reach ${name}: ${messageOf(error)}`]
    }
  }
}
