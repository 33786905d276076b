import type { Json } from '../../common/json.ts'
import type { Store } from '../store/store.ts'
import type { Place } from '../store/table.ts'

/** The effects of one step, by position, so that a re-entered step gets the same results. */
export class Journal {
  readonly place: Place
  readonly #store: Store
  readonly #prefix: string
  readonly #counts = new Map<string, number>()

  constructor(store: Store, { run, step }: Place, prefix = '') {
    this.place = { run, step }
    this.#store = store
    this.#prefix = prefix
  }

  /** For effects that run at the same time as others, and so have no fixed position. */
  named(name: string): Journal {
    return new Journal(this.#store, this.place, `${this.#prefix}${name}/`)
  }

  /** Each kind is counted by itself, so that a call is always compared with a call. */
  nextKey(kind: string): string {
    const position = this.#counts.get(kind) ?? 0
    this.#counts.set(kind, position + 1)
    return `${this.#prefix}${kind}:${position}`
  }

  /** An effect that changes nothing, so that its result can wait for the next commit. */
  async remember<Result extends Json>(kind: string, work: () => Promise<Result>): Promise<Result> {
    const key = this.nextKey(kind)
    const stored = this.#store.effect(this.place, key)
    if (stored) return stored.result as Result

    // The first time must see what a replay would: NaN, for one, comes back as null.
    const result: Result = JSON.parse(JSON.stringify(await work()))
    this.#store.defer(() => this.#store.saveEffect(this.place, key, result))
    return result
  }

  /** An effect that writes rows. `work` prepares a write, which is committed with its result. */
  async write<Result extends Json>(
    kind: string,
    work: () => Promise<() => Result>,
  ): Promise<Result> {
    const key = this.nextKey(kind)
    const stored = this.#store.effect(this.place, key)
    if (stored) return stored.result as Result

    const write = await work()
    return this.#store.commit(() => {
      const result = write()
      this.#store.saveEffect(this.place, key, result)
      return result
    })
  }
}
