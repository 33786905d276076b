import type Sqlite from 'better-sqlite3'
import { clamp } from '../../../../common/numbers.ts'
import { indexedWords, type Term, termsOf } from './words.ts'

/**
 * `narrow` is for a search that nobody asked for, and never settles for one everyday word. `wide`
 * keeps the matches that are far weaker than the best.
 */
export type Reach = 'narrow' | 'usual' | 'wide'

/** A term of a query, with the ids of the entries that hold it. */
type Posting = Term & { readonly ids: readonly number[] }

/** `weight` is the sum over the terms that it shares with the query. A rarer one weighs more. */
type Match = { readonly id: number; readonly weight: number }

const EVERYDAY_WEIGHT = 0.3

/** An entry that shares less than this part of what the best one does is left out. */
const LEAST_SHARE = 0.4

/** How many matches may be tied, and by how many of the rarest terms that is settled. */
const MOST_TIED = 200
const DECIDING_TERMS = 2

/** The full-text half of an index. */
export class WordSearch {
  readonly #sqlite: Sqlite.Database
  readonly #scope: string

  constructor(sqlite: Sqlite.Database, scope: string) {
    this.#sqlite = sqlite
    this.#scope = scope
  }

  add(id: number, text: string): void {
    const insert = 'INSERT INTO searchWords (rowid, words) VALUES (?, ?)'
    this.#sqlite.prepare(insert).run(BigInt(id), indexedWords(text))
  }

  remove(id: number): void {
    this.#sqlite.prepare('DELETE FROM searchWords WHERE rowid = ?').run(BigInt(id))
  }

  /** Best first. */
  find(query: string, count: number, reach: Reach): number[] {
    const postings = termsOf(query).map((term) => ({ ...term, ids: this.#holding(term) }))
    const matches = matchesOf(postings, this.#lastId(), reach)
    const finalists = this.#bestInScope(matches, count, reach === 'wide' ? 0 : LEAST_SHARE)
    const rankOf = this.#bm25(finalists, postings)

    finalists.sort((a, b) => b.weight - a.weight || rankOf(a) - rankOf(b))
    return finalists.slice(0, count).map(({ id }) => id)
  }

  /** As one JSON text, which is several times quicker than a row for each. */
  #holding({ expression }: Term): number[] {
    const select = this.#sqlite.prepare<[string], string>(
      'SELECT json_group_array(rowid) FROM searchWords WHERE searchWords MATCH ?',
    )
    return JSON.parse(select.pluck().get(expression) ?? '[]')
  }

  #lastId(): number {
    return this.#sqlite.prepare<[], number>('SELECT max(id) FROM searchEntries').pluck().get() ?? 0
  }

  /** The best `count`, and those that are tied with the last of them. */
  #bestInScope(matches: readonly Match[], count: number, leastShare: number): Match[] {
    const inScope = this.#sqlite.prepare('SELECT 1 FROM searchEntries WHERE id = ? AND scope = ?')
    const best: Match[] = []

    for (const match of matches) {
      const least = best[count - 1]?.weight ?? (best[0]?.weight ?? 0) * leastShare
      if (match.weight < least || best.length >= count + MOST_TIED) break
      if (inScope.get(match.id, this.#scope)) best.push(match)
    }
    return best
  }

  /** Lowest first. Among entries that share the same words, it prefers one that dwells on them. */
  #bm25(matches: readonly Match[], postings: readonly Posting[]): (match: Match) => number {
    if (matches.length < 2) return () => 0

    const rarest = postings
      .filter(({ ids }) => ids.length > 0)
      .sort((a, b) => a.ids.length - b.ids.length)
      .slice(0, DECIDING_TERMS)
    const query = rarest.map(({ expression }) => expression).join(' OR ')

    // The plus keeps SQLite from running the whole query once for each id.
    const select = this.#sqlite.prepare<[string, string], [number, number]>(
      `SELECT rowid, bm25(searchWords) FROM searchWords
       WHERE searchWords MATCH ? AND +rowid IN (SELECT value FROM json_each(?))`,
    )
    const ranks = new Map(select.raw().all(query, JSON.stringify(matches.map(({ id }) => id))))
    return ({ id }) => ranks.get(id) ?? 0
  }
}

/** The entries that share a telling word or enough everyday ones: heaviest first, then newest. */
function matchesOf(postings: readonly Posting[], lastId: number, reach: Reach): Match[] {
  const needed = everydayWordsNeeded(postings.length, reach)
  const weights = new Float64Array(lastId + 1)
  const evidence = new Uint8Array(lastId + 1)

  for (const { ids, isTelling } of postings) {
    const weight = Math.log(1 + lastId / ids.length) * (isTelling ? 1 : EVERYDAY_WEIGHT)
    for (const id of ids) {
      weights[id] = (weights[id] ?? 0) + weight
      evidence[id] = isTelling ? needed : (evidence[id] ?? 0) + 1
    }
  }

  const matches: Match[] = []
  for (let id = lastId; id > 0; id--) {
    if ((evidence[id] ?? 0) >= needed) matches.push({ id, weight: weights[id] ?? 0 })
  }
  return matches.sort((a, b) => b.weight - a.weight)
}

/** Half of the query's terms, but from two to four. */
function everydayWordsNeeded(terms: number, reach: Reach): number {
  if (terms === 1 && reach !== 'narrow') return 1
  return clamp(Math.ceil(terms / 2), 2, 4)
}
