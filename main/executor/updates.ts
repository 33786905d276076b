import type { Clock } from '../../common/clock.ts'

/** An EPICS record's slowest periodic scan is 10 s. */
const LONG_WATCH_MS = 11_000
const SHORT_WATCH_MS = 2500

/** The least time that a value which follows moves is given to do so. */
const USUAL_LAG_MS = 300

/** After so long unasked, a detector may have been set running. */
const IDLE_MS = 60_000

const POLL_MS = 20

/** One wait for a value from after an act. */
export interface Wait {
  /** The time of the value's last update, by its instrument's clock. */
  stamp(): Promise<number>
  /** When the lab's last act ended, by the clock's `elapsed`. */
  readonly actedAt: number
  /** One that runs freely must also have updated since it was last read. */
  readonly isRepeat?: boolean
  readonly signal: AbortSignal
  onLongWait(): void
}

/**
 * Learns how an instrument updates one value. One that runs freely is fresh at its second update
 * after an act, since the first may have been begun before. Any other follows acts, perhaps late,
 * or stays as it is. Only watching tells them apart.
 */
export class Updates {
  readonly #clock: Clock
  #last: { readonly stamp: number; readonly at: number; readonly isFresh: boolean } | undefined
  /** Known once it has been seen to run freely. */
  #periodMs: number | undefined
  #lagMs = 0
  #hasEverChanged = false
  #hasHadLongWatch = false
  /** The first move may have gone nowhere, so it is watched after two. */
  #watchesDue = 2

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Resolves with false if a value that ran freely has stopped. */
  async untilFresh(wait: Wait): Promise<boolean> {
    const clock = this.#clock
    const isSettled = this.#last?.isFresh && this.#last.at >= wait.actedAt
    const longAgoMs = 2 * LONG_WATCH_MS
    if (isSettled && wait.isRepeat && this.#periodMs) return this.#awaitAnother(wait)
    if (isSettled || (!this.#periodMs && clock.elapsed() - wait.actedAt > longAgoMs)) return true

    const stamp = await wait.stamp()
    const hasChanged = this.#last !== undefined && stamp !== this.#last.stamp
    if (hasChanged) this.#noteChange()

    let isFresh = true
    if (this.#periodMs) isFresh = await this.#awaitCount(wait, stamp, hasChanged)
    else if (this.#watchesDue > 0) await this.#watch(wait, stamp)
    else await this.#awaitLag(wait, stamp, hasChanged)

    this.#last = { stamp: await wait.stamp(), at: clock.elapsed(), isFresh }
    return isFresh
  }

  #noteChange(): void {
    const wasIdle = this.#clock.elapsed() - (this.#last?.at ?? 0) > IDLE_MS
    if (wasIdle || !this.#hasEverChanged) this.#watchesDue ||= 1
    this.#hasEverChanged = true
  }

  async #awaitAnother(wait: Wait): Promise<boolean> {
    const next = await this.#next(wait, await wait.stamp(), this.#patienceMs)
    if (next) this.#last = { stamp: next.stamp, at: this.#clock.elapsed(), isFresh: true }
    return next !== undefined
  }

  /** For the next update of one that runs freely. */
  get #patienceMs(): number {
    return Math.max(3 * (this.#periodMs ?? 0), SHORT_WATCH_MS)
  }

  async #awaitCount(wait: Wait, stamp: number, hasChanged: boolean): Promise<boolean> {
    const [, second] = await this.#nextTwo(wait, stamp, this.#patienceMs)
    if (second !== undefined) return true

    // It has twice changed with an act and then been still, so it only seemed to run freely.
    if (hasChanged && this.#last?.isFresh === false) this.#periodMs = undefined
    return this.#periodMs === undefined
  }

  async #watch(wait: Wait, stamp: number): Promise<void> {
    const isLively = this.#hasEverChanged || this.#clock.now() - stamp < LONG_WATCH_MS
    const isLong = isLively && !this.#hasHadLongWatch
    this.#hasHadLongWatch ||= isLong
    this.#watchesDue--
    wait.onLongWait()

    const [first, second] = await this.#nextTwo(
      wait,
      stamp,
      isLong ? LONG_WATCH_MS : SHORT_WATCH_MS,
    )
    this.#periodMs = second
    this.#lagMs = Math.max(this.#lagMs, first ?? 0)
    this.#hasEverChanged ||= first !== undefined
  }

  async #awaitLag(wait: Wait, stamp: number, hasChanged: boolean): Promise<void> {
    const isOverdue = this.#hasEverChanged && !hasChanged
    const patienceMs = Math.max(2 * this.#lagMs, isOverdue ? USUAL_LAG_MS : 0)
    const next = await this.#next(wait, stamp, patienceMs)
    this.#lagMs = Math.max(this.#lagMs, next?.afterMs ?? 0)
  }

  /** How long each of the next two updates took to come, if it did. */
  async #nextTwo(wait: Wait, stamp: number, patienceMs: number) {
    const first = await this.#next(wait, stamp, patienceMs)
    const second = first && (await this.#next(wait, first.stamp, patienceMs))
    return [first?.afterMs, second?.afterMs]
  }

  async #next({ stamp: ask, signal }: Wait, before: number, patienceMs: number) {
    const clock = this.#clock
    const began = clock.elapsed()

    while (clock.elapsed() - began < patienceMs) {
      await clock.sleep(POLL_MS, { signal })
      const stamp = await ask()
      if (stamp !== before) return { stamp, afterMs: clock.elapsed() - began }
    }
    return undefined
  }
}
