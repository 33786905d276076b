import { SerialQueue } from '../../common/serial-queue.ts'
import { unlessAborted } from '../../common/signals.ts'

/** Whose turn it is. Each instrument takes one call at a time, and so does the lab of runs' acts. */
export class Lines {
  readonly #acts = new SerialQueue()
  readonly #tails = new Map<string, Promise<unknown>>()

  /** Waits for these instruments alone. A job whose `signal` aborts first never runs. */
  run<Result>(instruments: readonly string[], job: () => Promise<Result>, signal: AbortSignal) {
    const earlier = Promise.all(instruments.map((name) => this.#tails.get(name)))
    const result = unlessAborted(earlier, signal).then(job)

    const tail = Promise.allSettled([earlier, result]).then(() => undefined)
    for (const name of instruments) this.#tails.set(name, tail)
    return result
  }

  /** Waits for every other run's act first. It is in no instrument's line until then. */
  runAct<Result>(instruments: readonly string[], job: () => Promise<Result>, signal: AbortSignal) {
    return this.#acts.run(() => this.run(instruments, job, signal), signal)
  }
}
