/**
 * The folder beside a database that holds its pixels, `DATABASE.frames`. Each file there has a random
 * name and only ever grows, so a name stands for the same bytes wherever it is found. No experiment
 * can take another's file for its own, or write over it.
 */
import { randomBytes } from 'node:crypto'
import { existsSync, readdirSync } from 'node:fs'
import { access, constants, link, mkdir, open, readdir, rename } from 'node:fs/promises'
import { dirname, join, sep } from 'node:path'
import { InputError } from '../../common/errors.ts'
import { whenFree } from '../../common/when-free.ts'
import { explainFault } from './file-faults.ts'
import { sizeOfFile } from './free-space.ts'

const SUFFIX = '.frames'

export function frameFolderOf(database: string): string {
  return database + SUFFIX
}

/** What a database and its frames take on the disk. */
export function bytesOfExperiment(database: string): number {
  const folder = frameFolderOf(database)
  const files = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []
  return [database, `${database}-wal`, ...files].reduce((sum, file) => sum + sizeOfFile(file), 0)
}

/** The date is for people, and for tools that copy in the order of names. */
export function newPixelFileName(now: number): string {
  const stamp = new Date(now).toISOString().replace(/[-:]|\.\d+/g, '')
  return `${stamp}-${randomBytes(8).toString('hex')}.pixels`
}

/** A database that was renamed or copied by itself has its files in a neighbouring folder. */
export async function findPixelFile(database: string, name: string): Promise<string | undefined> {
  const own = join(frameFolderOf(database), name)
  if (existsSync(own)) return own

  const neighbours = (await readdir(dirname(database))).filter((each) => each.endsWith(SUFFIX))
  const found = neighbours.map((each) => join(dirname(database), each, name)).filter(existsSync)

  // A backup's copy may be from before the file had stopped growing.
  return found.sort((one, other) => sizeOfFile(other) - sizeOfFile(one))[0]
}

/**
 * Brings such files into the database's own folder, so that the two can be moved together. A folder
 * that no database is named for is renamed. From any other they are linked, and stay there too.
 */
export async function gatherPixelFiles(database: string, names: readonly string[]): Promise<void> {
  const own = frameFolderOf(database)
  const present = new Set(await readdir(own).catch(() => []))

  for (const name of names.filter((each) => !present.has(each))) {
    const found = await findPixelFile(database, name)
    if (!found || dirname(found) === own) continue

    const isLeftOver = !existsSync(dirname(found).slice(0, -SUFFIX.length))
    try {
      if (isLeftOver && !existsSync(own)) await whenFree(() => rename(dirname(found), own))
      else await makeFolder(own).then(() => link(found, join(own, name)))
    } catch {
      // exFAT has no links, for one. The file is read where it is.
    }
  }
}

/** To find that out only at the first frame would cost an exposure. */
export async function requireWritableFrames(database: string): Promise<void> {
  const folder = frameFolderOf(database)
  if (!existsSync(folder)) return

  await access(folder + sep, constants.W_OK).catch((error: unknown) => {
    throw new InputError(`${folder} can't be written: ${explainFault(error)}`)
  })
}

/** Its entry is on the disk when this resolves. */
export async function makeFolder(folder: string): Promise<void> {
  if (!existsSync(folder)) await mkdir(folder)
  await syncFolder(dirname(folder))
}

/** Windows and some network drives can't sync a folder, and journal its entries by themselves. */
export async function syncFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return

  const handle = await open(folder, 'r')
  try {
    await handle.sync()
  } catch (error) {
    if (!/^(EINVAL|ENOTSUP|EBADF)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error
  } finally {
    await handle.close()
  }
}
