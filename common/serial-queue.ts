import { unlessAborted } from './signals.ts'

/** Runs jobs one at a time, in the order in which they were given. */
export class SerialQueue {
  #tail = Promise.resolve()

  /** A job whose `signal` aborts while it waits leaves the queue at once, and never runs. */
  run<Result>(job: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const ready = signal ? unlessAborted(this.#tail, signal) : this.#tail
    const result = ready.then(job)
    this.#tail = Promise.allSettled([this.#tail, result]).then(() => undefined)
    return result
  }

  /** Resolves once every job given so far has ended, well or not. */
  drained(): Promise<void> {
    return this.#tail
  }
}
