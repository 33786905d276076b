import { SerialQueue } from '../../common/serial-queue.ts'
import { unlessAborted } from '../../common/signals.ts'

interface SharedTurn {
  members: number
  readonly begun: Promise<void>
  end(): void
}

/** Whose turn it is. Each instrument takes one call at a time, and so does the lab of runs' acts. */
export class Lines {
  readonly #acts = new SerialQueue()
  readonly #turns = new Map<number, SharedTurn>()
  readonly #tails = new Map<string, Promise<unknown>>()

  /** Waits for these instruments alone. A job whose `signal` aborts first never runs. */
  run<Result>(instruments: readonly string[], job: () => Promise<Result>, signal: AbortSignal) {
    const earlier = Promise.all(instruments.map((name) => this.#tails.get(name)))
    const result = unlessAborted(earlier, signal).then(job)

    const tail = Promise.allSettled([earlier, result]).then(() => undefined)
    for (const name of instruments) this.#tails.set(name, tail)
    return result
  }

  /**
   * Waits for every other run's act first. It is in no instrument's line until then. Jobs of one
   * `party` that are asked for together take a single turn.
   */
  runAct<Result>(
    instruments: readonly string[],
    job: () => Promise<Result>,
    signal: AbortSignal,
    party?: number,
  ): Promise<Result> {
    if (party === undefined) return this.#acts.run(() => this.run(instruments, job, signal), signal)

    const turn = this.#turns.get(party) ?? this.#queueTurn(party)
    turn.members++
    return unlessAborted(turn.begun, signal)
      .then(() => this.run(instruments, job, signal))
      .finally(() => --turn.members === 0 && turn.end())
  }

  #queueTurn(party: number): SharedTurn {
    const [begun, ended] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
    void this.#acts.run(() => {
      begun.resolve()
      return ended.promise
    })

    const end = () => {
      this.#turns.delete(party)
      ended.resolve()
    }
    const turn = { members: 0, begun: begun.promise, end }
    this.#turns.set(party, turn)
    return turn
  }
}
