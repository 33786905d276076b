import { InputError } from '../../../../common/errors.ts'
import { NOTEBOOK } from '../../../store/notebook.ts'
import { openDatabase } from '../../../store/open-database.ts'
import { OwnThread } from '../search/own-thread.ts'
import { type Query, SearchIndex } from '../search/search-index.ts'

export type Note = {
  readonly id: number
  readonly text: string
  readonly keywords: readonly string[]
  /** The ids of related notes. */
  readonly links: readonly number[]
  /** The note that made this one outdated. It is then kept, but never found. */
  readonly supersededBy: number | null
  /** When its text was written. */
  readonly at: number
}

/** Where a model has placed a new note among the others. */
export type Filing = {
  readonly keywords: readonly string[]
  readonly links: readonly number[]
  readonly supersedes: readonly number[]
}

export type Namespace = { readonly name: string; readonly notes: number }

type Row = Omit<Note, 'keywords' | 'links'> & { readonly keywords: string; readonly links: string }

export function openNoteIndex(file: string, namespace: string) {
  return new OwnThread(import.meta.url, NoteIndex, file, namespace)
}

/** One namespace of the notebook's notes. */
export class NoteIndex extends SearchIndex {
  constructor(file: string, namespace: string) {
    super(openDatabase(file, NOTEBOOK), namespace)
  }

  /** A text that is there already is not saved twice. */
  save(text: string): { id: number; isNew: boolean } {
    return this.commit(() => {
      const [same] = this.#where('text = ? AND supersededBy IS NULL', text)
      if (same) return { id: same.id, isNew: false }

      const insert = this.sqlite.prepare('INSERT INTO notes (namespace, text, at) VALUES (?, ?, ?)')
      const id = Number(insert.run(this.scope, text, Date.now()).lastInsertRowid)
      this.enter(id, text)
      return { id, isNew: true }
    })
  }

  search(query: Query): Note[] {
    return this.byIds(this.matching(query))
  }

  /** Those that still exist, in the order given. */
  byIds(ids: readonly number[]): Note[] {
    return ids.flatMap((id) => this.#where('id = ?', id))
  }

  newest(count: number): Note[] {
    return this.#where('TRUE ORDER BY id DESC LIMIT ?', count)
  }

  namespaces(): Namespace[] {
    const select = 'SELECT namespace AS name, count(*) AS notes FROM notes GROUP BY namespace'
    return this.sqlite.prepare<[], Namespace>(select).all()
  }

  file(id: number, { keywords, links, supersedes }: Filing): void {
    const link = this.sqlite.prepare('INSERT OR IGNORE INTO noteLinks VALUES (?, ?), (?, ?)')

    this.commit(() => {
      this.#change(id, 'keywords = ?', JSON.stringify(keywords))
      for (const other of this.byIds(links)) link.run(id, other.id, other.id, id)
      for (const other of this.byIds(supersedes)) this.#change(other.id, 'supersededBy = ?', id)
    })
  }

  /** The keywords go, since they were chosen for the old text. */
  edit(id: number, text: string): void {
    this.commit(() => this.#change(id, `text = ?, at = ?, keywords = '[]'`, text, Date.now()))
  }

  restore(id: number): void {
    this.commit(() => this.#change(id, 'supersededBy = NULL'))
  }

  /** What it had superseded passes to its own successor, or else holds again. */
  delete(id: number): void {
    this.commit(() => {
      const { supersededBy } = this.#get(id)
      for (const older of this.#where('supersededBy = ?', id)) {
        this.#change(older.id, 'supersededBy = ?', supersededBy)
      }
      this.sqlite.prepare('DELETE FROM notes WHERE id = ?').run(id)
      this.withdraw(id)
    })
  }

  /** Moves all of another namespace's notes into this one. */
  adopt(namespace: string): void {
    const move = this.sqlite.prepare<[string, string], number>(
      'UPDATE notes SET namespace = ? WHERE namespace = ? RETURNING id',
    )
    this.commit(() => {
      for (const id of move.pluck().all(this.scope, namespace)) this.#reindex(id)
    })
  }

  #change(id: number, assignments: string, ...values: unknown[]): void {
    this.sqlite.prepare(`UPDATE notes SET ${assignments} WHERE id = ?`).run(...values, id)
    this.#reindex(id)
  }

  #reindex(id: number): void {
    const { text, keywords, supersededBy } = this.#get(id)
    if (supersededBy === null) this.enter(id, text, keywords)
    else this.withdraw(id)
  }

  #get(id: number): Note {
    const [note] = this.byIds([id])
    if (!note) throw new InputError(`This lab has no note ${id}.`)
    return note
  }

  #where(condition: string, ...values: unknown[]): Note[] {
    const select = this.sqlite.prepare<unknown[], Row>(
      `SELECT id, text, keywords, supersededBy, at,
         (SELECT json_group_array(other) FROM noteLinks WHERE note = id) AS links
       FROM notes WHERE namespace = ? AND ${condition}`,
    )
    return select.all(this.scope, ...values).map((row) => {
      return { ...row, keywords: JSON.parse(row.keywords), links: JSON.parse(row.links) }
    })
  }
}
