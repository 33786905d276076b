/**
 * A lock that holds among all of a computer's accounts. They can't share one lock file, since none
 * may write or remove another's. So each claimant locks a file of its own in a folder that all can
 * list, and then gives way if another's is locked. The winner says who it is in a note beside it.
 */
import { createHash, randomInt, randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { isLocked, tryLock } from './file-lock.ts'

/** Claimants that arrive together all give way, and each comes back after a pause of its own. */
const ATTEMPTS = 20
const LONGEST_PAUSE_MS = 20

/** Systems clear out temporary files that have been left alone for some days. */
const TOUCH_MS = 3_600_000

const LOCK_NAME = /^fiducial-[0-9a-f]{16}-[0-9a-f-]{36}\.lock$/

const Holder = z.object({
  user: z.string(),
  pid: z.int(),
  dataFolder: z.string(),
  database: z.string(),
})

export type Holder = z.infer<typeof Holder>

export interface MachineLock {
  readonly kind: 'taken'
  /** Changes what other claimants are told. */
  describe(holder: Holder): void
  release(): void
}

/** Another process has the lock. It is unknown if it hasn't left its note. */
export interface Refusal {
  readonly kind: 'held'
  readonly holder: Holder | undefined
}

/** Takes the lock on `subject`, a canonical path. It dies with the process. */
export function lockOnMachine(subject: string, holder: Holder): MachineLock | Refusal {
  const prefix = `fiducial-${createHash('sha256').update(subject).digest('hex').slice(0, 16)}-`

  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const file = join(sharedFolder(), `${prefix}${randomUUID()}.lock`)
    const unlock = enter(file)
    if (!unlock) continue

    const rivals = liveLocks(prefix).filter((other) => other !== file)
    if (rivals.length === 0) return keep(file, unlock, holder)

    unlock()
    const winner = rivals.map(readNote).find((note) => note !== undefined)
    if (winner) return { kind: 'held', holder: winner }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, randomInt(LONGEST_PAUSE_MS))
  }
  return { kind: 'held', holder: undefined }
}

/** Not `os.tmpdir()`, which is each account's own on macOS and Windows, and wherever TMPDIR is set. */
function sharedFolder(): string {
  if (process.platform !== 'win32') return '/tmp'
  return join(process.env.ProgramData ?? 'C:\\ProgramData', 'Fiducial')
}

/** Returns the function that takes the file away, or undefined if a rival was looking at it. */
function enter(file: string): (() => void) | undefined {
  try {
    fs.mkdirSync(sharedFolder(), { recursive: true })
    writeForAll(file, '')
  } catch {
    // A full disk must not keep a lab from being made safe. The data folder's lock still holds.
    return () => remove(file)
  }

  const unlock = tryLock(file)
  const leave = () => {
    unlock?.()
    remove(file)
  }
  if (unlock) return leave

  leave()
  return undefined
}

function keep(file: string, unlock: () => void, holder: Holder): MachineLock {
  const describe = (note: Holder) =>
    ifPossible(() => writeForAll(noteOf(file), JSON.stringify(note)))
  const touching = setInterval(() => touch(file), TOUCH_MS).unref()
  describe(holder)

  return {
    kind: 'taken',
    describe,
    release() {
      clearInterval(touching)
      unlock()
    },
  }
}

function liveLocks(prefix: string): string[] {
  const names = ifPossible(() => fs.readdirSync(sharedFolder())) ?? []

  return names
    .filter((name) => LOCK_NAME.test(name) && isAlive(join(sharedFolder(), name)))
    .filter((name) => name.startsWith(prefix))
    .map((name) => join(sharedFolder(), name))
}

/** Clears away what a killed holder left. A file with no note may be about to be locked, and stays. */
function isAlive(file: string): boolean {
  const hasWon = fs.existsSync(noteOf(file))
  if (isLocked(file)) return true

  if (hasWon) remove(file)
  return false
}

function noteOf(file: string): string {
  return file.replace(/\.lock$/, '.json')
}

function readNote(file: string): Holder | undefined {
  return ifPossible(() => Holder.parse(JSON.parse(fs.readFileSync(noteOf(file), 'utf8'))))
}

/** Whatever the umask, every account may read it. */
function writeForAll(file: string, text: string): void {
  const descriptor = fs.openSync(file, fs.existsSync(file) ? 'w' : 'wx')
  try {
    fs.fchmodSync(descriptor, 0o644)
    fs.writeFileSync(descriptor, text)
  } finally {
    fs.closeSync(descriptor)
  }
}

function touch(file: string): void {
  const now = new Date()
  for (const path of [file, noteOf(file)]) ifPossible(() => fs.utimesSync(path, now, now))
}

/** Another account's files stay, and keep nobody out. */
function remove(file: string): void {
  for (const path of [file, noteOf(file)]) ifPossible(() => fs.unlinkSync(path))
}

function ifPossible<T>(action: () => T): T | undefined {
  try {
    return action()
  } catch {
    return undefined
  }
}
