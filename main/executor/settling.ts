import type { Reading, Value } from '../../instruments/contract.ts'
import { isScaleKnown, type LabParameter, nearestTurn } from './lab-parameter.ts'

/**
 * A readback that is seen on its way may overshoot and ring. With no `settleMs`, it must stay on
 * target for this long, and for half as long again as it took to get there.
 */
const USUAL_HOLD = { leastMs: 500, mostMs: 60_000 }

/**
 * One that has rested for this long, and for twice as long as it has moved, has stalled. One that is
 * nearly there gets the time to show whether the rest is noise.
 */
const PATIENCE = { leastMs: 300, nearlyMs: 2500, mostMs: 5000 }

/** A readback at rest changes by less than this share of its tolerance. */
const STIR = 0.1

const BLIND_MS = 2000

/** Noise turns at two values in three. What rings turns only twice in a period. */
const NOISE = { values: 12, turns: 7 }

/** How many values tell the noise's size, and how many its middle. */
const SPREAD_OF = 6
const MEAN_OF = 3

/** By how many times noise may widen a tolerance that came from the step or the last digit. */
const WIDENING = 20

/** Judges the readings that follow a write. */
export class Settling {
  readonly parameter: LabParameter
  readonly target: Value
  readonly #asked: number
  readonly #began: number
  /** Signed misses. A readback that is asked faster than it updates repeats itself, and adds none. */
  readonly #recent: number[] = []
  #nearest = Number.POSITIVE_INFINITY
  #restsAt: number | undefined
  /** These times are from the end of the write. */
  #now = 0
  #seenAt = 0
  #movedAt = 0
  #arrivedAt: number | undefined
  #wasAway = false
  #isOnTarget = false
  #isNoisy = false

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
    if (kind !== 'number' || this.#recent.length === 0) return true

    const isNear = this.#nearest <= this.parameter.tolerance
    const least = isNear ? PATIENCE.nearlyMs : PATIENCE.leastMs
    return this.#now - this.#movedAt >= Math.min(least + 2 * this.#movedAt, PATIENCE.mostMs)
  }

  note({ value, quality }: Reading): void {
    const isFirst = this.#recent.length === 0
    this.#now = this.parameter.clock.elapsed() - this.#began

    const offset = quality === 'good' ? this.#keepOffset(value) : Number.POSITIVE_INFINITY
    const miss = Math.abs(offset)
    const isOnTarget = quality === 'good' && (value === this.target || miss <= this.#tolerance)
    const isHolding = isOnTarget || (this.#arrivedAt !== undefined && this.#isJitter(miss))
    const isMoving = this.#hasLeftRest(offset) || miss < this.#nearest

    if (quality === 'good') this.#seenAt = this.#now
    this.#isOnTarget = isOnTarget
    this.#arrivedAt = isHolding ? (this.#arrivedAt ?? this.#now) : undefined
    this.#wasAway ||= !isHolding
    if (!isFirst && (isHolding || isMoving)) this.#movedAt = this.#now
    this.#nearest = Math.min(this.#nearest, miss)
  }

  #keepOffset(value: Value): number {
    if (typeof value !== 'number' || Number.isNaN(value)) return Number.POSITIVE_INFINITY

    const target = Number(this.target)
    const offset = nearestTurn(this.parameter, value, target) - target
    if (offset !== this.#recent.at(-1)) this.#recent.push(offset)
    if (this.#recent.length > NOISE.values) this.#recent.shift()
    this.#isNoisy ||= turnsIn(this.#recent) >= NOISE.turns
    return offset
  }

  /** One that swings away from its target is still on its way. */
  #hasLeftRest(offset: number): boolean {
    if (this.#isNoisy || !Number.isFinite(offset)) return false

    const hasLeft = Math.abs(offset - (this.#restsAt ?? Infinity)) > STIR * this.#tolerance
    if (hasLeft) this.#restsAt = offset
    return hasLeft
  }

  /** This move's tolerance, unless that is lost in the readback's noise. */
  get #tolerance(): number {
    const mayWiden = this.#isNoisy && !isScaleKnown(this.parameter)
    const widest = mayWiden ? WIDENING * this.#asked : this.parameter.tolerance
    const noise = spreadOf(this.#recent.slice(-SPREAD_OF))
    return Math.max(this.#asked, Math.min(widest, 2 * noise))
  }

  /** Whether a miss is only the last digit's flicker, or noise about a value that is on target. */
  #isJitter(miss: number): boolean {
    const { driver, tolerance } = this.parameter
    const resolution = driver.kind === 'number' ? driver.resolution : undefined
    const band = Math.max(this.#tolerance, resolution ? tolerance + resolution : 0)
    if (miss <= band) return true
    if (!this.#isNoisy || driver.settleMs !== undefined) return false

    const sum = this.#recent.slice(-MEAN_OF).reduce((total, each) => total + each, 0)
    return miss <= 2 * band && Math.abs(sum) <= MEAN_OF * band
  }

  #holdMs(arrivedAt: number): number {
    const { kind, follows, settleMs } = this.parameter.driver
    if (settleMs !== undefined) return settleMs
    if (kind !== 'number' || !(follows || this.#wasAway)) return 0
    return Math.min(USUAL_HOLD.leastMs + arrivedAt / 2, USUAL_HOLD.mostMs)
  }
}

/** How often values turn from rising to falling, or back. */
function turnsIn(values: readonly number[]): number {
  const rises = values.slice(1).map((value, index) => value > (values[index] ?? value))
  return rises.filter((isRise, index) => index > 0 && isRise !== rises[index - 1]).length
}

/** Of values that go both up and down. */
function spreadOf(values: readonly number[]): number {
  return turnsIn(values) > 0 ? Math.max(...values) - Math.min(...values) : 0
}
