import type { Reading, Value } from '../../instruments/contract.ts'
import { distance, type LabParameter } from './lab-parameter.ts'

/**
 * A readback that is seen on its way may overshoot and ring. With no `settleMs`, it must stay on
 * target for this long, and for half as long again as it took to get there.
 */
const USUAL_HOLD = { leastMs: 500, mostMs: 60_000 }

/** One that comes no nearer for this long, and for twice as long as it has moved, has stalled. */
const PATIENCE = { leastMs: 300, mostMs: 5000 }

const BLIND_MS = 2000

/** How many readings tell the noise. */
const RECENT = 6

/** Judges the readings that follow a write. */
export class Settling {
  readonly parameter: LabParameter
  readonly target: Value
  readonly #asked: number
  readonly #began: number
  readonly #recent: number[] = []
  #nearest = Number.POSITIVE_INFINITY
  /** These times are from the end of the write. */
  #now = 0
  #seenAt = 0
  #progressedAt = 0
  #arrivedAt: number | undefined
  #wasAway = false
  #isOnTarget = false

  constructor(parameter: LabParameter, target: Value, tolerance: number) {
    this.#asked = tolerance
    this.parameter = parameter
    this.target = target
    this.#began = parameter.clock.elapsed()
  }

  get isOnTarget(): boolean {
    return this.#isOnTarget
  }

  /** It has given no good reading for a while, as when its sensor or its server is away. */
  get isBlind(): boolean {
    return this.#now - this.#seenAt > BLIND_MS
  }

  get hasSettled(): boolean {
    const since = this.#arrivedAt
    return this.#isOnTarget && since !== undefined && this.#now - since >= this.#holdMs(since)
  }

  get hasStalled(): boolean {
    const { kind, settleMs = 0 } = this.parameter.driver
    if (this.#arrivedAt !== undefined || this.#now < settleMs) return false
    if (kind === 'choice' || this.#recent.length === 0) return true

    const patience = Math.min(PATIENCE.leastMs + 2 * this.#progressedAt, PATIENCE.mostMs)
    return this.#now - this.#progressedAt >= patience
  }

  note({ value, quality }: Reading): void {
    const isFirst = this.#recent.length === 0
    this.#now = this.parameter.clock.elapsed() - this.#began

    const miss = quality === 'good' ? this.#missOf(value) : Number.POSITIVE_INFINITY
    const isOnTarget = quality === 'good' && (value === this.target || miss <= this.#tolerance)
    const isHolding = isOnTarget || (this.#arrivedAt !== undefined && this.#isFlicker(miss))

    if (quality === 'good') this.#seenAt = this.#now
    this.#isOnTarget = isOnTarget
    this.#arrivedAt = isHolding ? (this.#arrivedAt ?? this.#now) : undefined
    this.#wasAway ||= !isHolding
    if (!isFirst && (isHolding || miss < this.#nearest)) this.#progressedAt = this.#now
    this.#nearest = Math.min(this.#nearest, miss)
  }

  #missOf(value: Value): number {
    if (typeof value !== 'number') return Number.POSITIVE_INFINITY

    this.#recent.push(value)
    if (this.#recent.length > RECENT) this.#recent.shift()
    return distance(this.parameter, value, Number(this.target))
  }

  /** This move's tolerance, unless that is lost in the readback's noise. */
  get #tolerance(): number {
    const forNoise = Math.min(this.parameter.tolerance, 2 * noiseOf(this.#recent))
    return Math.max(this.#asked, forNoise)
  }

  #isFlicker(miss: number): boolean {
    const { driver, tolerance } = this.parameter
    const resolution = driver.kind === 'number' ? driver.resolution : undefined
    return resolution !== undefined && miss <= tolerance + resolution
  }

  #holdMs(arrivedAt: number): number {
    const { kind, follows, settleMs } = this.parameter.driver
    if (settleMs !== undefined) return settleMs
    if (kind === 'choice' || !(follows || this.#wasAway)) return 0
    return Math.min(USUAL_HOLD.leastMs + arrivedAt / 2, USUAL_HOLD.mostMs)
  }
}

/** The spread of readings that go both up and down. */
function noiseOf(values: readonly number[]): number {
  const steps = values.slice(1).map((value, index) => Math.sign(value - (values[index] ?? value)))
  const isNoisy = values.length === RECENT && steps.includes(1) && steps.includes(-1)
  return isNoisy ? Math.max(...values) - Math.min(...values) : 0
}
