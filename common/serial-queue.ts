import { unlessAborted } from './signals.ts'

/** Runs jobs one at a time, in the order in which they were given. */
export class SerialQueue {
  #tail: Promise<unknown> = Promise.resolve()

  /** A job whose `signal` aborts before its turn leaves the queue at once, and never runs. */
  run<Result>(job: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const turn = signal ? unlessAborted(this.#tail, signal) : this.#tail
    const result = turn.then(job)
    this.#tail = Promise.allSettled([this.#tail, result]).then(() => undefined)
    return result
  }
}
