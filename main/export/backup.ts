import { existsSync, rmSync } from 'node:fs'
import { mkdir, mkdtemp, open, rename, stat } from 'node:fs/promises'
import { basename, dirname, extname, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { InputError, messageOf } from '../../common/errors.ts'
import { whenFree } from '../../common/when-free.ts'
import { NOTEBOOK, Notebook } from '../store/notebook.ts'
import { closeSnapshot, type FileFormat, openSnapshot } from '../store/open-database.ts'

export type Backup = {
  readonly database: string
  /** Null if there is no notebook yet. */
  readonly notebook: string | null
  readonly bytes: number
}

/** Copies a database that may be in use, and its notebook. No copy has its name until checked. */
export async function backUp(database: string, target: string): Promise<Backup> {
  const { file: notebook } = new Notebook(database)
  const copies: { from: string; to: string; format?: FileFormat }[] = [
    { from: database, to: target },
  ]
  if (existsSync(notebook)) {
    copies.push({ from: notebook, to: notebookFor(target), format: NOTEBOOK })
  }

  // SQLite would apply an older file's log to the copy.
  const requireRoom = () => requireFree(copies.flatMap(({ to }) => [to, `${to}-wal`]))
  requireRoom()

  await inDraftFolder(target, async (folder) => {
    const draftOf = (to: string) => join(folder, basename(to))
    for (const { from, to, format } of copies) await copy(from, draftOf(to), format)

    requireRoom()
    for (const { to } of copies.toReversed()) await whenFree(() => rename(draftOf(to), to))
  })
  return { database: target, notebook: copies[1]?.to ?? null, bytes: (await stat(target)).size }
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

async function inDraftFolder(target: string, work: (folder: string) => Promise<void>) {
  const folder = await mkdir(dirname(target), { recursive: true })
    .then(() => mkdtemp(`${target}.INCOMPLETE-`))
    .catch((error) => {
      throw new InputError(`${target} can't be written: ${messageOf(error)}.`)
    })

  const remove = () => rmSync(folder, { recursive: true, force: true })
  process.once('exit', remove)
  try {
    await work(folder)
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
  } catch (error) {
    const reason = `${from} was not backed up into ${dirname(dirname(to))}: ${messageOf(error)}.`
    throw new Error(reason, { cause: error })
  } finally {
    closeSnapshot(source)
  }

  const written = await open(to, 'r+')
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
