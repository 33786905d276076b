import { rmSync, statSync } from 'node:fs'
import Database from 'better-sqlite3'

/** Long enough for one of two processes that arrive together to give way to the other. */
const CONTENTION_MS = 30

/**
 * Takes a lock that dies with the process, on any platform: an exclusive transaction on an empty
 * SQLite file. Returns the function that releases it, or undefined if someone else holds it.
 */
export function tryLock(file: string): (() => void) | undefined {
  const identity = identityOf(file)
  const database = new Database(file, { timeout: CONTENTION_MS })

  try {
    database.pragma('journal_mode = MEMORY')
    database.exec('BEGIN EXCLUSIVE')
  } catch (error) {
    database.close()
    if (isBusy(error)) return undefined
    throw error
  }

  // A holder removes the file as it leaves, and a lock on a removed file keeps nobody out.
  if (identity === undefined || identity !== identityOf(file)) {
    database.close()
    return tryLock(file)
  }

  return () => {
    // Windows can't remove an open file, and to remove it after closing would race with a taker.
    if (process.platform !== 'win32') rmSync(file, { force: true })
    database.close()
  }
}

/** Whether someone holds the lock. To find out needs only the right to read the file. */
export function isLocked(file: string): boolean {
  let database: Database.Database | undefined
  try {
    database = new Database(file, { readonly: true, timeout: 0 })
    database.pragma('user_version')
    return false
  } catch (error) {
    return isBusy(error)
  } finally {
    database?.close()
  }
}

function isBusy(error: unknown): boolean {
  return error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY'
}

function identityOf(file: string): bigint | undefined {
  return statSync(file, { bigint: true, throwIfNoEntry: false })?.ino
}
