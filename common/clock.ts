import os from 'node:os'
import { ContactLost } from './errors.ts'

/** The longest delay that a timer takes. A longer one would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1

/** Where a clock gets its time. A virtual one needn't wait. */
export interface TimeSource {
  now(): number
  elapsed(): number
  uptime(): number
  /** Returns the function that cancels the timer. */
  setTimer(ms: number, action: () => void, keepsAlive: boolean): () => void
}

export interface WaitOptions {
  readonly signal?: AbortSignal
  /** False for a wait that must not keep the process from ending, such as a poll's. */
  readonly keepsAlive?: boolean
}

/** The one way to tell the time or to wait. It is handed in, so that a test can pass its own. */
export class Clock {
  readonly #source: TimeSource

  constructor(source: TimeSource) {
    this.#source = source
  }

  /** The time of day in ms since 1970, for time stamps. Somebody may set it, forward or back. */
  now(): number {
    return this.#source.now()
  }

  /** In ms from some start, for durations. It may stand still while the computer sleeps. */
  elapsed(): number {
    return this.#source.elapsed()
  }

  /** As `elapsed`, but it goes on while the computer sleeps, and may come in whole seconds. */
  uptime(): number {
    return this.#source.uptime()
  }

  /** Rejects with the signal's reason if that aborts first. */
  sleep(ms: number, { signal, keepsAlive = true }: WaitOptions = {}): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted()

      const giveUp = () => {
        cancel()
        reject(signal?.reason)
      }
      const wake = () => {
        signal?.removeEventListener('abort', giveUp)
        resolve()
      }
      const cancel = this.#after(ms, wake, keepsAlive)
      signal?.addEventListener('abort', giveUp, { once: true })
    })
  }

  /** Keeps no process alive. Returns the function that ends it. */
  every(ms: number, action: () => void): () => void {
    const tick = () => {
      cancel = this.#after(ms, tick, false)
      action()
    }
    let cancel = this.#after(ms, tick, false)
    return () => cancel()
  }

  /** Gives up on `work` after `ms`, with ContactLost. The work itself may go on. */
  deadline<Result>(work: Promise<Result>, ms: number, subject: string): Promise<Result> {
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(new ContactLost(`${subject}: no answer within ${ms / 1000} s.`))
      work.then(resolve, reject).finally(this.#after(ms, giveUp, true))
    })
  }

  /** Resolves when `work` has ended, well or not, or after `ms` if that is sooner. */
  async waitAtMost(work: Promise<unknown>, ms: number): Promise<void> {
    await this.deadline(work, ms, '').catch(() => undefined)
  }

  #after(ms: number, action: () => void, keepsAlive: boolean): () => void {
    return this.#source.setTimer(Math.min(ms, LONGEST_TIMER_MS), action, keepsAlive)
  }
}

export const systemClock = new Clock({
  now: () => Date.now(),
  elapsed: () => performance.now(),
  uptime: () => os.uptime() * 1000,

  setTimer(ms, action, keepsAlive) {
    const timer = setTimeout(action, ms)
    if (!keepsAlive) timer.unref()
    return () => clearTimeout(timer)
  },
})
