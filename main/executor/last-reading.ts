import type { Clock } from '../../common/clock.ts'
import type { Reading, Value } from '../../instruments/contract.ts'
import { Updates } from './updates.ts'

/** What is known of a parameter without asking its instrument. */
export class LastReading {
  /** The latest good value, however old, and when it was asked for, by the clock's `elapsed`. */
  good: { readonly value: Value; readonly askedAt: number } | undefined
  /** Of the latest reading. Undefined before the first. */
  quality: Reading['quality'] | 'failed' | undefined
  /** How often the lab has written the parameter. */
  writes = 0
  /** The last number that the lab wrote, and how near to that a readback had to be. */
  goal: { readonly target: number; readonly tolerance: number } | undefined
  /** The furthest that a readback has settled from its target, which tells how finely it moves. */
  worstMiss = 0
  readonly updates: Updates
  #underWay = 0
  #newest = Number.NEGATIVE_INFINITY
  readonly #clock: Clock

  constructor(clock: Clock) {
    this.#clock = clock
    this.updates = new Updates(clock)
  }

  /** Undefined unless the latest reading was good. */
  get value(): Value | undefined {
    return this.quality === 'good' ? this.good?.value : undefined
  }

  get isBeingRead(): boolean {
    return this.#underWay > 0
  }

  /** Whether its good value was asked for at this time or later. */
  isSince(time: number): boolean {
    return this.good !== undefined && this.good.askedAt >= time
  }

  /** Notes how a reading that has just been asked for turns out. */
  async keep(asking: Promise<Reading>): Promise<Reading> {
    const askedAt = this.#clock.elapsed()
    let reading: Reading | undefined
    this.#underWay++

    try {
      reading = await asking
      return reading
    } finally {
      this.#underWay--
      // Readings may overtake each other.
      if (askedAt >= this.#newest) this.#note(reading, askedAt)
    }
  }

  #note(reading: Reading | undefined, askedAt: number): void {
    this.#newest = askedAt
    this.quality = reading && !Number.isNaN(reading.value) ? reading.quality : 'failed'
    if (reading && this.quality === 'good') this.good = { value: reading.value, askedAt }
  }
}
