import Sqlite from 'better-sqlite3'
import { type Clock, systemClock } from '../../common/clock.ts'
import { type Backoff, retryDelayMs } from '../../common/retries.ts'
import { explainFault, readFailure } from './file-faults.ts'
import { HighWaterMark } from './high-water-mark.ts'
import { closeSnapshot, openDatabase, openSnapshot } from './open-database.ts'

/** The database or its frames could not be written, so nothing of that commit exists. */
export class WriteFailure extends Error {
  override readonly name = 'WriteFailure'
}

const WRITING: Backoff = { firstMs: 20, longestMs: 1000 }

/** An open database: its statements, its transactions, and the log of what they changed. */
export class Connection {
  /** Hears why, each time that a commit fails. It must not throw. */
  onFailure: (reason: string) => void = () => {}
  /** What the rows' time stamps come from. */
  readonly clock: Clock
  /** Only a snapshot's can be an earlier one. */
  readonly format: number
  readonly #sqlite: Sqlite.Database
  readonly #isSnapshot: boolean
  readonly #mark: HighWaterMark
  readonly #statements = new Map<string, Sqlite.Statement>()
  readonly #listeners = new Set<() => void>()
  readonly #transaction: (work: () => void) => void
  #deferred: (() => void)[] = []
  /** The sequence number of the present commit's last change, or 0. */
  #logged = 0

  /** A `snapshot` only reads, and sees the database as it was when it was opened. */
  constructor(file: string, { snapshot = false, clock = systemClock } = {}) {
    this.clock = clock
    this.#isSnapshot = snapshot
    this.#sqlite = snapshot ? openSnapshot(file) : openDatabase(file)
    this.format = Number(this.#sqlite.pragma('user_version', { simple: true }))
    this.#transaction = this.#sqlite.transaction((work: () => void) => work()).immediate
    this.#mark = new HighWaterMark(file)
    if (!snapshot) this.#mark.set(this.seq)
  }

  get file(): string {
    return this.#sqlite.name
  }

  get isOpen(): boolean {
    return this.#sqlite.open
  }

  /** The sequence number of the latest change. */
  get seq(): number {
    return this.sql<{ seq: number | null }>('SELECT max(seq) AS seq FROM changes').get()?.seq ?? 0
  }

  sql<Result = unknown>(source: string): Sqlite.Statement<unknown[], Result> {
    const statement = this.#statements.get(source) ?? this.#sqlite.prepare(source)
    this.#statements.set(source, statement)
    return statement as Sqlite.Statement<unknown[], Result>
  }

  /** Names the file if `query` meets damage. Within a commit, that fails as a write. */
  read<Result>(query: () => Result): Result {
    try {
      return query()
    } catch (error) {
      throw this.#isCommitting ? error : readFailure(this.file, error)
    }
  }

  /** Runs `work` as one transaction, which is on the disk when this returns. Commits nest. */
  commit<Result>(work: () => Result): Result {
    if (this.#sqlite.inTransaction) return work()

    let result!: Result
    this.#logged = 0
    try {
      this.#transaction(() => {
        for (const write of this.#deferred) write()
        result = work()
      })
    } catch (error) {
      throw error instanceof Sqlite.SqliteError ? this.failedToWrite(this.file, error) : error
    }

    this.#deferred = []
    if (this.#logged) this.#mark.set(this.#logged)
    for (const listener of this.#listeners) listener()
    return result
  }

  /** Tells `onFailure`, and returns what to throw. */
  failedToWrite(path: string, cause: unknown): WriteFailure {
    const reason = `${path} can't be written: ${explainFault(cause)}`
    this.onFailure(reason)
    return new WriteFailure(reason, { cause })
  }

  /** For what must not be lost, such as an outcome: tries until it works or the database closes. */
  async insist<Result>(work: () => Result, onDelay: (reason: string) => void): Promise<Result> {
    let told = ''

    for (let failures = 0; ; failures++) {
      try {
        const result = this.commit(work)
        if (failures > 0) onDelay('')
        return result
      } catch (error) {
        if (!(error instanceof WriteFailure)) throw error

        if (error.message !== told) onDelay(`${error.message} Nothing will be sent meanwhile.`)
        told = error.message
        await this.clock.sleep(retryDelayMs(failures, WRITING))
      }
    }
  }

  /** Puts a write into the next commit. For what a crash may lose if it loses all that follows. */
  defer(write: () => void): void {
    this.#deferred.push(write)
  }

  logChange(kind: string, row: number): void {
    const insert = this.sql('INSERT INTO changes (kind, row) VALUES (?, ?)')
    this.#logged = Number(insert.run(kind, row).lastInsertRowid)
  }

  /** Calls `listener` after each commit. It must not throw. Returns a function that ends this. */
  onCommit(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  close(): void {
    if (this.#isSnapshot) closeSnapshot(this.#sqlite)
    else this.#sqlite.close()
    this.#mark.close()
  }

  get #isCommitting(): boolean {
    return this.#sqlite.inTransaction && !this.#isSnapshot
  }
}
