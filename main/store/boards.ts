/** A flow's blackboard. Each write is a row, so a board can be read as it was at any moment. */
import type { BoardWrite, Run } from './records.ts'
import type { Store } from './store.ts'

/** The writes on one run's board from before change number `before`. */
type Stretch = { readonly board: number; readonly before: number }

const SEEN = `id IN (SELECT boardWrites.id FROM json_each(@stretches) stretch JOIN boardWrites
  ON board = stretch.value ->> 'board' AND seq < stretch.value ->> 'before')`

/** The run whose board this one would use: the nearest above that isn't a conversation, or the root. */
export function boardOwnerOf(store: Store, id: number): Run {
  const run = store.runs.get(id)
  return run.policy.ledBy === 'model' && run.parent !== null ? boardOwnerOf(store, run.parent) : run
}

/** What a run sees on its board. A branch sees its ancestor's up to the checkpoint, then its own. */
export class Board {
  readonly id: number
  readonly #store: Store
  readonly #stretches: string

  constructor(store: Store, id: number) {
    this.id = id
    this.#store = store
    this.#stretches = JSON.stringify(stretchesOf(store, store.runs.get(id)))
  }

  latest(key: string): BoardWrite | undefined {
    const condition = `${SEEN} AND key = @key ORDER BY id DESC`
    return this.#store.boardWrites.first(condition, { stretches: this.#stretches, key })
  }

  /** Each key's latest version and its author, without the values. */
  index(): Pick<BoardWrite, 'key' | 'version' | 'author'>[] {
    const select = this.#store.sql<BoardWrite>(
      `SELECT key, max(version) AS version, author FROM boardWrites WHERE ${SEEN} GROUP BY key`,
    )
    return select.all({ stretches: this.#stretches })
  }

  /** Every write, oldest first. */
  *pages(count: number): Generator<BoardWrite[]> {
    const condition = `${SEEN} AND id > @id ORDER BY id LIMIT @count`
    const after = (id: number) =>
      this.#store.boardWrites.where(condition, { stretches: this.#stretches, id, count })

    for (let page = after(0); page.length > 0; page = after(page.at(-1)?.id ?? 0)) yield page
  }

  /** Each call gives the next page of writes back, oldest first. */
  reader(count: number): () => BoardWrite[] {
    const condition = `${SEEN} AND id < @id ORDER BY id DESC LIMIT @count`
    let id = Number.MAX_SAFE_INTEGER

    return () => {
      const page = this.#store.boardWrites.where(condition, {
        stretches: this.#stretches,
        id,
        count,
      })
      id = page.at(-1)?.id ?? 0
      return page.reverse()
    }
  }
}

function stretchesOf(store: Store, run: Run, before = Number.MAX_SAFE_INTEGER): Stretch[] {
  const own = { board: run.id, before }
  if (run.branchedFrom === null) return [own]

  const fork = store.checkpoints.get(run.branchedFrom)
  return [...stretchesOf(store, boardOwnerOf(store, fork.run), fork.seq), own]
}
