import { statSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import type { Connection } from './connection.ts'
import { bytesOfExperiment } from './frame-folder.ts'

/** What the operator calls a database, and what lies on the stage. */
export type Experiment = { readonly name: string; readonly sample: string | null }

const SELECT = 'SELECT name, sample FROM experiment'

export function experimentOf(database: Connection): Experiment | null {
  return database.sql<Experiment>(SELECT).get() ?? null
}

export function nameExperiment(database: Connection, { name, sample }: Experiment): void {
  const insert = database.sql('INSERT OR REPLACE INTO experiment VALUES (1, ?, ?)')
  database.commit(() => insert.run(name, sample))
}

export type ExperimentSummary = {
  readonly database: string
  readonly experiment: Experiment | null
  readonly runs: number
  /** On the disk, with its frames. */
  readonly bytes: number
  /** When a run last changed, or else the file. */
  readonly usedAt: number
}

/** Looks into a database without changing it. Undefined if it is missing, or isn't one of ours. */
export function summaryOf(database: string): ExperimentSummary | undefined {
  type Tally = { runs: number; usedAt: number | null }
  const tally = 'SELECT count(*) AS runs, max(updatedAt) AS usedAt FROM runs WHERE parent IS NULL'
  let sqlite: Sqlite.Database | undefined

  try {
    sqlite = new Sqlite(database, { readonly: true, timeout: 0 })
    const experiment = sqlite.prepare<[], Experiment>(SELECT).get() ?? null
    const { runs = 0, usedAt } = sqlite.prepare<[], Tally>(tally).get() ?? {}
    const bytes = bytesOfExperiment(database)
    return { database, experiment, runs, bytes, usedAt: usedAt ?? statSync(database).mtimeMs }
  } catch {
    return undefined
  } finally {
    sqlite?.close()
  }
}
