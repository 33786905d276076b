import { setTimeout as sleep } from 'node:timers/promises'

const FIRST_RETRY_MS = 250
const LONGEST_RETRY_MS = 5000

/** The pause before the next try at connecting, after this many have failed. */
export function retryDelayMs(failures: number): number {
  return Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS)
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
