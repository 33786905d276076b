import type { Destination, ExportFormat } from '../../common/export-formats.ts'
import type { Connection } from './connection.ts'

/** What came of the export at a run's end. With a `problem`, the folder is not whole. */
export type Saved = { readonly folder: string; readonly problem: string | null }

export type Owed = {
  readonly run: number
  readonly folder: string
  readonly format: ExportFormat | null
  /** 1 if an earlier try, or an earlier end of the run, may have left files there. */
  readonly begun: number
  /** The run's `updatedAt`, which tells one of its ends from the next. */
  readonly end: number
  readonly status: string
}

const JOINED = 'destinations JOIN runs ON runs.id = run'

/** One that was denied, or taken out of the queue, has nothing to save and leaves its folder free. */
const HAS_BEGUN = `status = 'completed' OR (coalesce(ending, '') NOT IN ('denied', 'refused') AND (
  EXISTS (SELECT 1 FROM calls WHERE calls.run = runs.id AND calls.status = 'succeeded') OR
  EXISTS (SELECT 1 FROM runs child WHERE child.parent = runs.id)))`

const HAS_ENDED = `status IN ('completed', 'failed', 'cancelled')`

/** Where each run that asked for it is exported when it ends. A failed run may end again. */
export class Destinations {
  readonly #connection: Connection

  constructor(connection: Connection) {
    this.#connection = connection
  }

  add(run: number, { folder, format }: Destination): void {
    const insert = 'INSERT INTO destinations (run, folder, format) VALUES (?, ?, ?)'
    this.#write(insert, run, folder, format ?? null)
  }

  /** The exports that are due, oldest first. */
  owed(): Owed[] {
    const select = this.#connection.sql<Owed>(
      `SELECT run, destinations.folder, format, begun, updatedAt AS "end", status FROM ${JOINED}
       WHERE NOT closed AND ${HAS_ENDED} AND savedEnd IS NOT updatedAt AND (${HAS_BEGUN}) ORDER BY run`,
    )
    return this.#connection.read(() => select.all())
  }

  /** Those of the runs that are yet to end. */
  promised(): { run: number; folder: string }[] {
    const select = `SELECT run, destinations.folder FROM ${JOINED} WHERE NOT closed AND NOT ${HAS_ENDED}`
    return this.#connection.sql<{ run: number; folder: string }>(select).all()
  }

  /** Undefined unless the run's present end has been exported, or that has failed. */
  savedOf(run: number): Saved | undefined {
    const select = `SELECT destinations.folder, problem FROM ${JOINED} WHERE run = ? AND savedEnd = updatedAt`
    return this.#connection.sql<Saved>(select).get(run)
  }

  begin({ run }: Owed): void {
    this.#write('UPDATE destinations SET begun = 1 WHERE run = ?', run)
  }

  settle({ run, end, status }: Owed, problem: string | null): void {
    const update = 'UPDATE destinations SET savedEnd = ?, problem = ?, closed = ? WHERE run = ?'
    this.#write(update, end, problem, Number(status !== 'failed'), run)
  }

  #write(source: string, ...values: unknown[]): void {
    this.#connection.commit(() => this.#connection.sql(source).run(...values))
  }
}
