import type Sqlite from 'better-sqlite3'
import { mergeRankings } from './merge.ts'
import { type Embedded, type Entry, type Meaning, VectorSearch } from './vector-search.ts'
import { type Reach, WordSearch } from './word-search.ts'

export type Query = {
  readonly text: string
  readonly count: number
  readonly reach?: Reach
  readonly meaning?: Meaning | undefined
}

/** What notes and documents share: one scope of a file's search tables. It runs in an OwnThread. */
export abstract class SearchIndex {
  protected readonly sqlite: Sqlite.Database
  protected readonly scope: string
  readonly #words: WordSearch
  readonly #vectors: VectorSearch

  constructor(sqlite: Sqlite.Database, scope: string) {
    this.sqlite = sqlite
    this.scope = scope
    this.#words = new WordSearch(sqlite, scope)
    this.#vectors = new VectorSearch(sqlite, scope)
  }

  unembedded(model: string, count: number): Entry[] {
    return this.#vectors.unembedded(model, count)
  }

  keepVectors(model: string, entries: readonly Embedded[]): void {
    this.#vectors.keep(model, entries)
  }

  close(): void {
    this.sqlite.close()
  }

  /** Ids, best first. */
  protected matching({ text, count, reach = 'usual', meaning }: Query): number[] {
    const byWords = this.#words.find(text, count, reach)
    const byMeaning = meaning ? this.#vectors.find(meaning, count) : []
    return mergeRankings([byWords, byMeaning]).slice(0, count)
  }

  /** Replaces any entry with this id. `keywords` are found too, but are not embedded. */
  protected enter(id: number, text: string, keywords: readonly string[] = []): void {
    this.withdraw(id)
    const insert = 'INSERT INTO searchEntries (id, scope, text) VALUES (?, ?, ?)'
    this.sqlite.prepare(insert).run(id, this.scope, text)
    this.#words.add(id, [text, ...keywords].join('\n'))
  }

  protected withdraw(id: number): void {
    const { changes } = this.sqlite.prepare('DELETE FROM searchEntries WHERE id = ?').run(id)
    if (changes > 0) this.#words.remove(id)
    this.#vectors.forget(id)
  }

  protected commit<Result>(work: () => Result): Result {
    return this.sqlite.transaction(work).immediate()
  }
}
