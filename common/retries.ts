import { setTimeout as sleep } from 'node:timers/promises'

/** Pauses that double from the first, up to the longest. */
export type Backoff = { readonly firstMs: number; readonly longestMs: number }

const CONNECTING: Backoff = { firstMs: 250, longestMs: 5000 }

/** The pause before the next try, after this many retries have failed. */
export function retryDelayMs(failures: number, { firstMs, longestMs } = CONNECTING): number {
  return Math.min(firstMs * 2 ** failures, longestMs)
}

/** The pauses between tries at connecting, which the operator can cut short. */
export class Retries {
  #hurried = Promise.withResolvers<void>()
  #tried = Promise.withResolvers<void>()

  pause(failures: number): Promise<void> {
    return Promise.race([
      sleep(retryDelayMs(failures), undefined, { ref: false }),
      this.#hurried.promise,
    ])
  }

  /** A pause that only the operator ends. */
  untilHurried(): Promise<void> {
    return this.#hurried.promise
  }

  noteTry(): void {
    this.#tried.resolve()
    this.#tried = Promise.withResolvers()
    this.#hurried = Promise.withResolvers()
  }

  /** Resolves when the next try has ended, whether it worked or not. */
  hurry(): Promise<void> {
    this.#hurried.resolve()
    return this.#tried.promise
  }
}
