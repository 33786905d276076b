/** Lets the disk catch up while an export goes on. Node's pool has four threads, and a run needs some. */
const MOST_AT_ONCE = 2

export class Syncs {
  readonly #underWay = new Set<Promise<void>>()
  readonly #failures: unknown[] = []

  /** Resolves once `sync` has begun. */
  async add(sync: () => Promise<void>): Promise<void> {
    while (this.#underWay.size >= MOST_AT_ONCE) await Promise.race(this.#underWay)

    const done: Promise<void> = sync()
      .catch((error: unknown) => void this.#failures.push(error))
      .finally(() => this.#underWay.delete(done))
    this.#underWay.add(done)
  }

  /** Rejects if any has failed. */
  async settled(): Promise<void> {
    await Promise.all(this.#underWay)
    if (this.#failures.length > 0) throw this.#failures[0]
  }
}
