import { existsSync, rmSync } from 'node:fs'
import { chmod, constants, copyFile, mkdir, mkdtemp, open, rename, stat } from 'node:fs/promises'
import { basename, dirname, extname, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { InputError, messageOf } from '../../common/errors.ts'
import { whenFree } from '../../common/when-free.ts'
import {
  bytesOfExperiment,
  findPixelFile,
  frameFolderOf,
  syncFolder,
} from '../store/frame-folder.ts'
import type { Damage } from '../store/frame-table.ts'
import { NOTEBOOK, Notebook } from '../store/notebook.ts'
import { closeSnapshot, type FileFormat, openSnapshot } from '../store/open-database.ts'
import { Store } from '../store/store.ts'

export type Backup = {
  readonly database: string
  /** Null if there is no notebook yet. */
  readonly notebook: string | null
  /** The folder of its pixels. Null if it has no need of one. */
  readonly frames: string | null
  /** Of the database and its frames. */
  readonly bytes: number
  /** The frames that are damaged or missing in the original, and so in the copy. */
  readonly damaged: readonly Damage[]
}

/** Copies a database that may be in use, its frames and its notebook. No copy has its name until checked. */
export async function backUp(database: string, target: string): Promise<Backup> {
  const { file: notebook } = new Notebook(database)
  const copies: { from: string; to: string; format?: FileFormat }[] = [
    { from: database, to: target },
  ]
  if (existsSync(notebook)) {
    copies.push({ from: notebook, to: notebookFor(target), format: NOTEBOOK })
  }

  // SQLite would apply an older file's log to the copy.
  const frames = frameFolderOf(target)
  const requireRoom = () => requireFree([...copies.flatMap(({ to }) => [to, `${to}-wal`]), frames])
  requireRoom()

  const damaged = await inDraftFolder(target, async (folder) => {
    const draftOf = (to: string) => join(folder, basename(to))
    const failure = (from: string) => (error: unknown) => {
      if (error instanceof InputError) throw error
      const reason = `${from} was not backed up into ${dirname(target)}: ${messageOf(error)}`
      throw new Error(reason.replace(/\.?$/, '.'), { cause: error })
    }

    for (const { from, to, format } of copies) {
      await copy(from, draftOf(to), format).catch(failure(from))
    }
    const damaged = await copyFrames(database, draftOf(target)).catch(failure(database))

    requireRoom()
    const made = [frames, ...copies.map(({ to }) => to).toReversed()]
    for (const to of made.filter((each) => existsSync(draftOf(each)))) {
      await whenFree(() => rename(draftOf(to), to))
    }
    await syncFolder(dirname(target))
    return damaged
  })

  return {
    database: target,
    notebook: copies[1]?.to ?? null,
    frames: existsSync(frames) ? frames : null,
    bytes: bytesOfExperiment(target),
    damaged,
  }
}

/** Named for its backup, so that one folder can hold many. */
function notebookFor(target: string): string {
  return join(dirname(target), `${basename(target, extname(target))}.notebook.sqlite`)
}

function requireFree(files: readonly string[]): void {
  const taken = files.find((file) => existsSync(file))
  if (taken) {
    throw new InputError(`${taken} exists already, and was left as it is. Name a new file.`)
  }
}

async function inDraftFolder<Result>(target: string, work: (folder: string) => Promise<Result>) {
  const folder = await mkdir(dirname(target), { recursive: true })
    .then(() => mkdtemp(`${target}.INCOMPLETE-`))
    .catch((error) => {
      throw new InputError(`${target} can't be written: ${messageOf(error)}.`)
    })

  const remove = () => rmSync(folder, { recursive: true, force: true })
  process.once('exit', remove)
  try {
    return await work(folder)
  } finally {
    process.off('exit', remove)
    remove()
  }
}

/** Within a snapshot, SQLite's backup doesn't start over each time that the engine commits. */
async function copy(from: string, to: string, format?: FileFormat): Promise<void> {
  const source = openSnapshot(from, format)
  try {
    await source.backup(to)
    check(to)
  } finally {
    closeSnapshot(source)
  }
  await sync(to)
}

/** Whatever the copied rows refer to was synced before they were committed, and never changes. */
async function copyFrames(database: string, copied: string): Promise<Damage[]> {
  const store = new Store(copied, { snapshot: true })
  const folder = frameFolderOf(copied)

  try {
    for (const name of store.frames.files) {
      const from = await findPixelFile(database, name)
      if (!from) continue

      await mkdir(folder, { recursive: true })
      await copyFile(from, join(folder, name))
      await sync(join(folder, name))
    }
    if (existsSync(folder)) await syncFolder(folder)
    return await checkFrames(store, database)
  } finally {
    store.close()
  }
}

/** A frame that is damaged in the original too doesn't keep the others from being saved. */
async function checkFrames(copied: Store, database: string): Promise<Damage[]> {
  const damaged: Damage[] = []
  let original: Store | undefined

  try {
    for (const frame of copied.frames.iterate('true ORDER BY id')) {
      if (!(await copied.frames.damageIn(frame))) continue

      original ??= new Store(database, { snapshot: true })
      const damage = await original.frames.damageIn(frame)
      if (!damage) throw new Error(`the copy of frame ${frame.id} failed its check`)
      damaged.push(damage)
    }
    return damaged
  } finally {
    original?.close()
  }
}

/** The original may be write-protected, and its copy is not to be. */
async function sync(file: string): Promise<void> {
  await chmod(file, (await stat(file)).mode | constants.S_IWUSR)
  const written = await open(file, 'r+')
  await written.sync().finally(() => written.close())
}

function check(file: string): void {
  const copied = new Sqlite(file)
  try {
    // With no log beside it, the copy is one file, which can be read on a disk that is read-only.
    copied.pragma('journal_mode = DELETE')

    const verdict = copied.pragma('integrity_check(1)', { simple: true })
    if (verdict !== 'ok') throw new Error(`the copy failed its check: ${verdict}`)
  } finally {
    copied.close()
  }
}
