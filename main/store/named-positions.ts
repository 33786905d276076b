import type Sqlite from 'better-sqlite3'
import type { Clock } from '../../common/clock.ts'
import type { Value } from '../../instruments/contract.ts'

/** A value with the unit that its parameter had then, since a lab file may change it. */
export type Coordinate = {
  readonly parameter: string
  readonly unit: string
  readonly value: Value
}

export type NamedPosition = {
  readonly name: string
  readonly coordinates: readonly Coordinate[]
  readonly at: number
}

export interface NotebookFile {
  /** Undefined until the notebook has had its first entry. */
  toRead(): Sqlite.Database | undefined
  toWrite(): Sqlite.Database
}

type Row = Omit<NamedPosition, 'coordinates'> & { readonly coordinates: string }

/** One lab's named positions, read afresh each time. */
export class NamedPositions {
  readonly #file: NotebookFile
  readonly #lab: string
  readonly #clock: Clock

  constructor(file: NotebookFile, lab: string, clock: Clock) {
    this.#clock = clock
    this.#file = file
    this.#lab = lab
  }

  /** Oldest first. */
  all(): NamedPosition[] {
    const select = this.#file
      .toRead()
      ?.prepare<[string], Row>(
        'SELECT name, coordinates, at FROM namedPositions WHERE lab = ? ORDER BY id',
      )
    const rows = select?.all(this.#lab) ?? []
    return rows.map((row) => ({ ...row, coordinates: JSON.parse(row.coordinates) }))
  }

  /** Replaces any of the same name. */
  save(name: string, coordinates: readonly Coordinate[]): void {
    const upsert = this.#file.toWrite().prepare(
      `INSERT INTO namedPositions VALUES (NULL, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET coordinates = excluded.coordinates, at = excluded.at`,
    )
    upsert.run(this.#lab, name, JSON.stringify(coordinates), this.#clock.now())
  }

  rename(name: string, to: string): void {
    const update = 'UPDATE namedPositions SET name = ? WHERE lab = ? AND name = ?'
    this.#file.toWrite().prepare(update).run(to, this.#lab, name)
  }

  delete(name: string): void {
    const remove = 'DELETE FROM namedPositions WHERE lab = ? AND name = ?'
    this.#file.toWrite().prepare(remove).run(this.#lab, name)
  }
}
