import { InputError } from '../../common/errors.ts'
import type { Connection } from './connection.ts'
import type { HistoryRow } from './records.ts'

type Columns = Record<string, unknown>

export interface TableLayout<Row> {
  readonly name: string
  /** What a person calls one row. */
  readonly noun: string
  /** The fields that are stored as JSON text, and those stored as 0 or 1. */
  readonly json?: readonly (keyof Row & string)[]
  readonly flags?: readonly (keyof Row & string)[]
}

/** One kind of record. Every write goes into the change feed. */
export class Table<Row extends { readonly id: number }> {
  protected readonly connection: Connection
  readonly #layout: TableLayout<Row>

  constructor(connection: Connection, layout: TableLayout<Row>) {
    this.connection = connection
    this.#layout = layout
  }

  get name(): string {
    return this.#layout.name
  }

  insert(fields: Omit<Row, 'id'>): Row {
    const columns = this.#encode(fields)
    const names = Object.keys(columns).map((name) => `"${name}"`)
    const places = names.map(() => '?')
    const source = `INSERT INTO ${this.#layout.name} (${names}) VALUES (${places})`

    return this.connection.commit(() => {
      const { lastInsertRowid } = this.connection.sql(source).run(Object.values(columns))
      return this.#changed(Number(lastInsertRowid))
    })
  }

  update(id: number, fields: Partial<Omit<Row, 'id'>>): Row {
    const columns = this.#encode(fields)
    const assignments = Object.keys(columns).map((name) => `"${name}" = ?`)
    const source = `UPDATE ${this.#layout.name} SET ${assignments} WHERE id = ?`

    return this.connection.commit(() => {
      this.connection.sql(source).run(Object.values(columns), id)
      return this.#changed(id)
    })
  }

  get(id: number): Row {
    const row = this.first('id = ?', id)
    if (!row) throw new InputError(`There is no ${this.#layout.noun} ${id}.`)
    return row
  }

  /** `condition` is SQL of our own. Anything from outside goes in `parameters`. */
  first(condition: string, ...parameters: unknown[]): Row | undefined {
    const columns = this.connection.read(() =>
      this.#select(`${condition} LIMIT 1`).get(...parameters),
    )
    return columns && this.#decode(columns)
  }

  where(condition: string, ...parameters: unknown[]): Row[] {
    const found = this.connection.read(() => this.#select(condition).all(...parameters))
    return found.map((columns) => this.#decode(columns))
  }

  *iterate(condition: string, ...parameters: unknown[]): Generator<Row> {
    for (const columns of this.#select(condition).iterate(...parameters)) {
      yield this.#decode(columns)
    }
  }

  #select(condition: string) {
    return this.connection.sql<Columns>(`SELECT * FROM ${this.#layout.name} WHERE ${condition}`)
  }

  #changed(id: number): Row {
    this.connection.logChange(this.#layout.name, id)
    return this.get(id)
  }

  #encode(fields: object): Columns {
    const columns: Columns = { ...fields }
    for (const name of this.#layout.json ?? []) {
      if (name in columns) columns[name] = JSON.stringify(columns[name] ?? null)
    }
    for (const name of this.#layout.flags ?? []) {
      if (name in columns) columns[name] = Number(columns[name])
    }
    return columns
  }

  #decode(columns: Columns): Row {
    for (const name of this.#layout.json ?? []) columns[name] = JSON.parse(String(columns[name]))
    for (const name of this.#layout.flags ?? []) columns[name] = columns[name] === 1
    return columns as Row
  }
}

/** Where in a run's history a row belongs. */
export type Place = Pick<HistoryRow, 'run' | 'step'>

export class HistoryTable<Row extends HistoryRow> extends Table<Row> {
  append({ run, step }: Place, fields: Omit<Row, keyof HistoryRow>): Row {
    const { seq, clock } = this.connection
    const row = { run, step, seq: seq + 1, at: clock.now(), ...fields }
    return this.insert(row as unknown as Omit<Row, 'id'>)
  }
}
