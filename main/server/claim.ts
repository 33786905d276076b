import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs'
import { userInfo } from 'node:os'
import { dirname, join } from 'node:path'
import { InputError, messageOf } from '../../common/errors.ts'
import { canonical, dataFolder, enginesFolder, type Location, labelOf } from '../lab/locations.ts'
import { DATA_FOLDER_ADVICE } from '../lab/replace-file.ts'
import { tryLock } from './file-lock.ts'
import { type Holder, lockOnMachine, type MachineLock } from './machine-lock.ts'

/** Another engine of this data folder owns the database or the lab file. It can be joined. */
export class InUse extends InputError {}

/**
 * The sole right to a database and to a lab file's instruments. If another account or data folder
 * has either, the error is a plain InputError, since there is nothing to join or to wait for.
 */
export class Claim {
  /** By lock file. */
  readonly #locks = new Map<string, MachineLock>()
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
      if (!this.#locks.has(file)) this.#locks.set(file, lock(file, subject, holderOf(location)))
    }

    if (existsSync(location.database)) this.#newDatabases.delete(location.database)
    else this.#newDatabases.add(location.database)
  }

  keepOnly(location: Location): void {
    this.#releaseAllBut(locksOf(location))
    for (const lock of this.#locks.values()) lock.describe(holderOf(location))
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
    for (const [file, lock] of this.#locks) {
      if (kept.has(file)) continue
      this.#locks.delete(file)
      lock.release()
    }
  }
}

/** Each lock file, with what it stands for. */
function locksOf({ lab, database }: Location): Map<string, string> {
  const locks = new Map<string, string>()
  // The built-in lab is no hardware: each database has a simulator of its own.
  if (lab !== null) locks.set(join(enginesFolder(), `${labelOf(lab)}.lock`), lab)
  return locks.set(`${database}.lock`, database)
}

function holderOf({ database }: Location): Holder {
  return { user: userName(), pid: process.pid, dataFolder: canonical(dataFolder()), database }
}

function userName(): string {
  try {
    return userInfo().username
  } catch {
    return `user ${process.getuid?.()}` // An account in a container may have no name.
  }
}

/** The lock file also holds between computers that share its folder. */
function lock(file: string, subject: string, claimant: Holder): MachineLock {
  const onMachine = lockOnMachine(canonical(subject), claimant)
  if (onMachine.kind === 'held') throw refusal(subject, claimant, onMachine.holder)

  try {
    const unlock = lockFile(file, subject)
    const release = () => {
      unlock()
      onMachine.release()
    }
    return { ...onMachine, release }
  } catch (error) {
    onMachine.release()
    throw error
  }
}

function refusal(subject: string, claimant: Holder, holder: Holder | undefined): InputError {
  if (!holder) return inUse(subject)

  const { user, pid, database } = holder
  if (user === claimant.user && holder.dataFolder === claimant.dataFolder) return inUse(subject)

  return new InputError(
    `${subject} is in use by ${user}'s Fiducial (process ${pid}, database ${database}, ` +
      `data folder ${holder.dataFolder}). Use that one, or close it first.`,
  )
}

function inUse(subject: string): InUse {
  return new InUse(`${subject} is in use by another Fiducial.`)
}

function lockFile(file: string, subject: string): () => void {
  let unlock: (() => void) | undefined
  try {
    mkdirSync(dirname(file), { recursive: true })
    unlock = tryLock(file)
  } catch (error) {
    throw new InputError(
      `${subject}: Can't write ${file} (${messageOf(error)}). ${adviceAbout(file)}`,
    )
  }

  if (!unlock) throw inUse(subject)
  return unlock
}

function adviceAbout(file: string): string {
  if (existsSync(file) && statSync(file).size > 0) return 'It should be empty: delete it.'
  if (dirname(dirname(file)) === dataFolder()) return DATA_FOLDER_ADVICE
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
