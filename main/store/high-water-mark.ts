/**
 * A log that was deleted or cut short looks to SQLite like one whose last commit was never made, and a
 * resumed run would send its forgotten actions again. So a file beside the database notes how far
 * the feed has got. It is written after each commit is synced, so a power cut can't leave it ahead.
 */
import * as fs from 'node:fs'
import type Sqlite from 'better-sqlite3'

/** Each number overwrites the last in one write, which needs no more room on the disk. */
const DIGITS = 16

export class HighWaterMark {
  readonly #database: string
  #descriptor: number | undefined

  constructor(database: string) {
    this.#database = database
  }

  /** Never throws, since the commit has been made. A mark that is behind only misses a loss. */
  set(seq: number): void {
    try {
      this.#descriptor ??= fs.openSync(markOf(this.#database), 'w')
      fs.writeSync(this.#descriptor, String(seq).padStart(DIGITS, '0'), 0)
    } catch {
      // The disk is full, or gone. The next commit will say so.
    }
  }

  /** Comes after the database is closed. Once its log is folded in, there is none to lose. */
  close(): void {
    if (this.#descriptor === undefined) return

    fs.closeSync(this.#descriptor)
    this.#descriptor = undefined
    if (!fs.existsSync(`${this.#database}-wal`)) fs.rmSync(markOf(this.#database), { force: true })
  }
}

/** Throws if the database has less than it once had. */
export function requireNothingLost(sqlite: Sqlite.Database): void {
  const file = markOf(sqlite.name)
  const reached = fs.existsSync(file) ? Number(fs.readFileSync(file, 'latin1')) : 0
  if (!(reached > latestChange(sqlite))) return

  throw new Error(
    `it has lost its latest commits: its log, ${sqlite.name}-wal, is missing or cut short, or it ` +
      `is an older copy. Nothing was changed. Put the log back, or delete ${file} to go on without ` +
      'them, but then resume no run: it would send its forgotten actions again',
  )
}

function latestChange(sqlite: Sqlite.Database): number {
  const hasFeed = sqlite.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'changes'").get()
  return hasFeed ? Number(sqlite.prepare('SELECT max(seq) FROM changes').pluck().get()) : 0
}

export function markOf(database: string): string {
  return `${database}.mark`
}
