import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { InputError, messageOf } from '../../instruments/errors.ts'
import { dataFolder, enginesFolder, type Location, labelOf } from '../lab/locations.ts'
import { DATA_FOLDER_ADVICE } from '../lab/replace-file.ts'
import { tryLock } from './file-lock.ts'

/** Another engine owns the database or the lab file. */
export class InUse extends InputError {}

/** The sole right to a database and to a lab file's instruments. */
export class Claim {
  /** By lock file. */
  readonly #unlocks = new Map<string, () => void>()
  readonly #newDatabases = new Set<string>()

  constructor(location: Location) {
    try {
      this.add(location)
    } catch (error) {
      this.release()
      throw error
    }
  }

  /** Takes another location too, so that nobody can slip in while the engine moves to it. */
  add(location: Location): void {
    requireOneName(location.database)
    for (const [file, subject] of locksOf(location)) {
      if (!this.#unlocks.has(file)) this.#unlocks.set(file, lock(file, subject))
    }

    if (existsSync(location.database)) this.#newDatabases.delete(location.database)
    else this.#newDatabases.add(location.database)
  }

  keepOnly(location: Location): void {
    this.#releaseAllBut(locksOf(location))
  }

  /** Removes the database, if it was made under this claim. It must be closed. */
  discardIfNew(database: string): void {
    if (!this.#newDatabases.has(database)) return
    for (const suffix of ['', '-wal', '-shm']) rmSync(database + suffix, { force: true })
  }

  release(): void {
    this.#releaseAllBut(new Map())
  }

  #releaseAllBut(kept: ReadonlyMap<string, string>): void {
    for (const [file, unlock] of this.#unlocks) {
      if (kept.has(file)) continue
      this.#unlocks.delete(file)
      unlock()
    }
  }
}

/** Each lock file, with what it stands for. */
function locksOf({ lab, database }: Location): Map<string, string> {
  const locks = new Map([[`${database}.lock`, database]])
  // The built-in lab is no hardware: each database has a simulator of its own.
  if (lab !== null) locks.set(join(enginesFolder(), `${labelOf(lab)}.lock`), lab)
  return locks
}

function lock(file: string, subject: string): () => void {
  let unlock: (() => void) | undefined
  try {
    mkdirSync(dirname(file), { recursive: true })
    unlock = tryLock(file)
  } catch (error) {
    throw new InputError(
      `${subject}: Can't write ${file} (${messageOf(error)}). ${adviceAbout(file)}`,
    )
  }

  if (!unlock) throw new InUse(`${subject} is in use by another Fiducial.`)
  return unlock
}

function adviceAbout(lockFile: string): string {
  if (existsSync(lockFile) && statSync(lockFile).size > 0) return 'It should be empty: delete it.'
  if (dirname(dirname(lockFile)) === dataFolder()) return DATA_FOLDER_ADVICE
  return 'Make that folder writable, or copy it to where you may write.'
}

/** Each name of a file has a lock and a log of its own, so two engines could write over each other. */
function requireOneName(database: string): void {
  const stats = existsSync(database) ? statSync(database) : undefined
  if (!stats?.isFile() || stats.nlink <= 1) return

  throw new InputError(
    `${database} has a second name, a hard link, by which another Fiducial could open it. ` +
      'Remove the other name, or use a copy.',
  )
}
