import { type FileFormat, openDatabase } from '../../../store/open-database.ts'
import { SEARCH_TABLES } from '../../../store/search-schema.ts'
import { OwnThread } from '../search/own-thread.ts'
import { type Query, SearchIndex } from '../search/search-index.ts'
import type { DocumentFile } from './folders.ts'
import type { Passage } from './passages.ts'
import type { Reading } from './reader.ts'

const DOCUMENTS: FileFormat = {
  applicationId: 0x46696444, // "FidD"
  migrations: [
    `
    CREATE TABLE files (
      id INTEGER PRIMARY KEY,
      lab TEXT NOT NULL,
      path TEXT NOT NULL,
      name TEXT NOT NULL,
      version TEXT NOT NULL,
      problem TEXT,
      UNIQUE (lab, path)
    ) STRICT;

    CREATE TABLE passages (
      id INTEGER PRIMARY KEY,
      file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
      piece TEXT NOT NULL
    ) STRICT;
    CREATE INDEX passagesByFile ON passages (file);
    ${SEARCH_TABLES}
    `,
  ],
}

export type IndexedFile = Omit<DocumentFile, 'size'> & {
  readonly passages: number
  readonly problem: string | null
}

export function openPassageIndex(file: string, lab: string) {
  return new OwnThread(import.meta.url, PassageIndex, file, lab)
}

/** One lab's documents, in a file that holds nothing which can't be made again from them. */
export class PassageIndex extends SearchIndex {
  constructor(file: string, lab: string) {
    super(openDatabase(file, DOCUMENTS), lab)
  }

  files(): IndexedFile[] {
    const select = this.sqlite.prepare<[string], IndexedFile>(
      `SELECT path, name, version, problem,
         (SELECT count(*) FROM passages WHERE file = files.id) AS passages
       FROM files WHERE lab = ? ORDER BY name`,
    )
    return select.all(this.scope)
  }

  /** Replaces what was read from the file before. Its name and headings count as its words. */
  put({ path, name, version }: DocumentFile, { pieces, problem }: Reading): void {
    const addFile = this.sqlite.prepare('INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)')
    const addPassage = this.sqlite.prepare('INSERT INTO passages VALUES (NULL, ?, ?)')
    const title = name.replace(/^[^/]*\/|\.\w+$/g, '').replaceAll('-', ' ')

    this.commit(() => {
      this.remove(path)
      const file = addFile.run(this.scope, path, name, version, problem).lastInsertRowid

      for (const piece of pieces) {
        const id = Number(addPassage.run(file, JSON.stringify(piece)).lastInsertRowid)
        this.enter(id, piece.text, [title, piece.heading ?? ''])
      }
    })
  }

  remove(path: string): void {
    const passages = this.sqlite.prepare<[string, string], number>(
      'SELECT passages.id FROM passages JOIN files ON file = files.id WHERE lab = ? AND path = ?',
    )
    this.commit(() => {
      for (const id of passages.pluck().all(this.scope, path)) this.withdraw(id)
      this.sqlite.prepare('DELETE FROM files WHERE lab = ? AND path = ?').run(this.scope, path)
    })
  }

  search(query: Query): Passage[] {
    const select = this.sqlite.prepare<[number], { name: string; piece: string }>(
      'SELECT name, piece FROM passages JOIN files ON file = files.id WHERE passages.id = ?',
    )
    return this.matching(query)
      .flatMap((id) => select.get(id) ?? [])
      .map(({ name, piece }) => ({ file: name, ...JSON.parse(piece) }))
  }
}
