import { existsSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { InputError } from '../../common/errors.ts'
import { explainFault, REPLACE_IT } from './file-faults.ts'
import { sizeOfFile } from './free-space.ts'
import { markOf, requireNothingLost } from './high-water-mark.ts'
import { isLogDamaged } from './log-damage.ts'
import { migrations, standIns } from './migrations.ts'

export interface FileFormat {
  /** Marks the file as ours, in its header. */
  readonly applicationId: number
  /** A file at `user_version` N has had the first N applied. */
  readonly migrations: readonly string[]
  /** What a snapshot makes in place of each migration that its file lacks. */
  readonly standIns?: readonly string[]
}

export const EXPERIMENT: FileFormat = { applicationId: 0x46696475, migrations, standIns } // "Fidu"

/** To read all of a larger notebook or index would hold up the start. */
const MOST_CHECKED_BYTES = 16 * 2 ** 20

/** Opens one of our files, or makes it, and brings its schema up to date. */
export function openDatabase(file: string, format = EXPERIMENT): Sqlite.Database {
  let sqlite: Sqlite.Database | undefined
  try {
    const hasLog = existsSync(`${file}-wal`)
    if (hasLog) inspect(file, (readOnly) => requireWhole(readOnly, format))

    sqlite = new Sqlite(file)
    if (!hasLog) requireWhole(sqlite, format)

    const version = versionOf(sqlite, format)
    if (format === EXPERIMENT && version === 1) throw new Error('it has yet to be upgraded')

    sqlite.pragma('journal_mode = WAL')
    sqlite.pragma('synchronous = FULL')
    sqlite.pragma('fullfsync = ON')
    sqlite.pragma('foreign_keys = ON')
    if (version < format.migrations.length) migrate(sqlite, format)
    return sqlite
  } catch (error) {
    sqlite?.close()
    throw cantOpen(file, error)
  }
}

/** Whether it is an experiment of format 1, which `openDatabase` doesn't take. */
export function needsUpgrade(file: string): boolean {
  return existsSync(file) && peek(file, (sqlite) => versionOf(sqlite, EXPERIMENT) === 1)
}

/** Throws as `openDatabase` would for an experiment that is damaged. */
export function requireSound(file: string): void {
  peek(file, (sqlite) => requireWhole(sqlite, EXPERIMENT))
}

function peek<Seen>(file: string, look: (sqlite: Sqlite.Database) => Seen): Seen {
  try {
    return existsSync(`${file}-wal`) ? inspect(file, look) : lookAt(new Sqlite(file), look)
  } catch (error) {
    throw cantOpen(file, error)
  }
}

/** Opens a file as it is now. Until it is closed, it shows no later commit and takes no write. */
export function openSnapshot(file: string, format = EXPERIMENT): Sqlite.Database {
  if (!existsSync(file)) throw new InputError(`There is no database at ${file}.`)

  let sqlite: Sqlite.Database | undefined
  try {
    if (existsSync(`${file}-wal`)) inspect(file, (readOnly) => versionOf(readOnly, format))

    // One that was opened read-only could not fold in the log, and would leave it lying there.
    sqlite = new Sqlite(file, { fileMustExist: true })
    const version = versionOf(sqlite, format)
    if (version === 0) throw new Error('it is empty')
    for (const standIn of format.standIns?.slice(version) ?? []) sqlite.exec(standIn)

    // The snapshot is taken at the transaction's first read.
    sqlite.pragma('query_only = ON')
    sqlite.exec('BEGIN')
    versionOf(sqlite, format)
    return sqlite
  } catch (error) {
    sqlite?.close()
    throw cantOpen(file, error)
  }
}

/** The log grows while a snapshot is open. Left to the engine, folding it in could hold up Stop. */
export function closeSnapshot(sqlite: Sqlite.Database): void {
  try {
    sqlite.exec('COMMIT; PRAGMA wal_checkpoint(PASSIVE)')
  } catch {
    // The file is write-protected, or its disk is full. What was read from it is good.
  }
  sqlite.close()
}

function cantOpen(file: string, error: unknown): InputError {
  return new InputError(`${file}: the database can't be opened: ${explainFault(error)}`)
}

/** Looks at a file that has a log, which closing a writable connection would fold in and remove. */
function inspect<Seen>(file: string, look: (readOnly: Sqlite.Database) => Seen): Seen {
  const log = `${file}-wal`
  if (!sizeOfFile(file) && sizeOfFile(log)) {
    throw new Error(
      `it is empty or missing, but its log is there. Move ${log} away too. ${REPLACE_IT}`,
    )
  }
  if (isLogDamaged(log)) {
    throw new Error(
      `its log, ${log}, is damaged. Nothing was changed. To go on without it, move it away with ` +
        `any ${markOf(file)}, but then resume no run: it would send its forgotten actions again`,
    )
  }

  return lookAt(new Sqlite(file, { readonly: true }), look)
}

function lookAt<Seen>(sqlite: Sqlite.Database, look: (sqlite: Sqlite.Database) => Seen): Seen {
  try {
    return look(sqlite)
  } finally {
    sqlite.close()
  }
}

/** Throws for a file that must not be written to. */
function requireWhole(sqlite: Sqlite.Database, format: FileFormat): void {
  const version = versionOf(sqlite, format)
  const size = sizeOfFile(sqlite.name)

  // Damage among the pixels of format 1 costs only the frames that it has hit.
  if (format === EXPERIMENT && version === 1) {
    for (const table of recordTables(sqlite)) check(sqlite, `"${table}"`)
  } else if (format === EXPERIMENT || size <= MOST_CHECKED_BYTES) {
    check(sqlite, '1')
  }

  if (format === EXPERIMENT && size > 0) requireNothingLost(sqlite)
}

/** `scope` is a table, or else the number of faults after which a check of the whole file ends. */
function check(sqlite: Sqlite.Database, scope: string): void {
  if (sqlite.pragma(`quick_check(${scope})`, { simple: true }) !== 'ok') {
    throw new Sqlite.SqliteError('some of its pages fail their check', 'SQLITE_CORRUPT')
  }
}

/** All but the pixels of format 1. */
export function recordTables(sqlite: Sqlite.Database): string[] {
  const stored = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0"
  return sqlite.prepare<[], string>(`${stored} AND name != 'pixels'`).pluck().all()
}

/** Throws for a file that this version must not touch. */
function versionOf(sqlite: Sqlite.Database, { applicationId, migrations }: FileFormat): number {
  const version = Number(sqlite.pragma('user_version', { simple: true }))
  const isOurs = sqlite.pragma('application_id', { simple: true }) === applicationId
  const isEmpty = sqlite.prepare('SELECT 1 FROM sqlite_schema').get() === undefined

  if (version > migrations.length && (isOurs || isEmpty)) {
    throw new Error(
      `it was written by a newer Fiducial (format ${version}; this one reads up to ` +
        `${migrations.length}). Update Fiducial to open it. It was not changed`,
    )
  }
  if (!isOurs && !isEmpty) throw new Error('it belongs to another program. It was not changed')
  return isOurs ? version : 0
}

/** The version is read again under the write lock, since two engines may share a notebook. */
function migrate(sqlite: Sqlite.Database, format: FileFormat): void {
  const { applicationId, migrations } = format

  const upgrade = sqlite.transaction(() => {
    for (const migration of migrations.slice(versionOf(sqlite, format))) sqlite.exec(migration)
    sqlite.pragma(`user_version = ${migrations.length}`)
    sqlite.pragma(`application_id = ${applicationId}`)
  })
  upgrade.immediate()
}
