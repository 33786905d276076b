import type Sqlite from 'better-sqlite3'

export type Entry = { readonly id: number; readonly text: string }

/** `vector` has length 1. */
export type Embedded = Entry & { readonly vector: Float32Array }

/** What a query means, to the model that embedded it. */
export type Meaning = {
  readonly model: string
  readonly vector: Float32Array
  readonly minSimilarity: number
}

type Loaded = { model: string; version: unknown; vectors: Map<number, Float32Array> }

/** The embedded half of an index: an exact scan of vectors that are kept in memory. */
export class VectorSearch {
  readonly #sqlite: Sqlite.Database
  readonly #scope: string
  #loaded: Loaded | undefined

  constructor(sqlite: Sqlite.Database, scope: string) {
    this.#sqlite = sqlite
    this.#scope = scope
  }

  /** Entries that have no vector, or another model's. Unlike `<>`, two ranges use the index. */
  unembedded(model: string, count: number): Entry[] {
    const select = this.#sqlite.prepare<object, Entry>(
      `SELECT id, text FROM searchEntries WHERE scope = @scope AND model < @model UNION ALL
       SELECT id, text FROM searchEntries WHERE scope = @scope AND model > @model LIMIT @count`,
    )
    return select.all({ scope: this.#scope, model, count })
  }

  /** Passes over an entry that was edited or deleted while it was being embedded. */
  keep(model: string, entries: readonly Embedded[]): void {
    const update = this.#sqlite.prepare(
      'UPDATE searchEntries SET model = ?, vector = ? WHERE id = ? AND text = ?',
    )
    const keepAll = this.#sqlite.transaction(() => {
      return entries.filter(({ id, text, vector }) => update.run(model, vector, id, text).changes)
    })

    for (const { id, vector } of keepAll.immediate()) {
      if (this.#loaded?.model === model) this.#loaded.vectors.set(id, vector)
    }
  }

  forget(id: number): void {
    this.#loaded?.vectors.delete(id)
  }

  /** Best first. */
  find({ model, vector, minSimilarity }: Meaning, count: number): number[] {
    const near: { id: number; similarity: number }[] = []
    const misfits: number[] = []

    for (const [id, other] of this.#vectorsOf(model)) {
      const similarity = other.length === vector.length ? dot(vector, other) : undefined
      if (similarity === undefined) misfits.push(id)
      else if (similarity >= minSimilarity) near.push({ id, similarity })
    }
    if (misfits.length > 0) this.#discard(misfits)

    near.sort((a, b) => b.similarity - a.similarity)
    return near.slice(0, count).map(({ id }) => id)
  }

  /** Vectors of another length mean that the server has put another model behind the same name. */
  #discard(ids: readonly number[]): void {
    const update = `UPDATE searchEntries SET model = '', vector = NULL
                    WHERE id IN (SELECT value FROM json_each(?))`
    this.#sqlite.prepare(update).run(JSON.stringify(ids))
    for (const id of ids) this.forget(id)
  }

  /** `data_version` changes when another connection, such as another engine's, has written. */
  #vectorsOf(model: string): Map<number, Float32Array> {
    const version = this.#sqlite.pragma('data_version', { simple: true })
    const loaded = this.#loaded
    if (loaded?.model === model && loaded.version === version) return loaded.vectors

    const select = this.#sqlite.prepare<[string, string], { id: number; vector: Uint8Array }>(
      'SELECT id, vector FROM searchEntries WHERE scope = ? AND model = ?',
    )
    const vectors = new Map<number, Float32Array>()
    for (const { id, vector } of select.iterate(this.#scope, model)) {
      vectors.set(id, new Float32Array(new Uint8Array(vector).buffer))
    }

    this.#loaded = { model, version, vectors }
    return vectors
  }
}

/** Two sums, so that an addition need not wait for the one before. */
function dot(a: Float32Array, b: Float32Array): number {
  let even = 0
  let odd = 0

  for (let index = 0; index < a.length; index += 2) {
    even += (a[index] ?? 0) * (b[index] ?? 0)
    odd += (a[index + 1] ?? 0) * (b[index + 1] ?? 0)
  }
  return even + odd
}
