/** A driver's files must be on the engine's computer, whose folders a page can't see for itself. */
import { readdir, stat } from 'node:fs/promises'
import { homedir, hostname } from 'node:os'
import { dirname, join } from 'node:path'
import { InputError, messageOf } from '../../../common/errors.ts'
import { resolvePath } from '../../lab/locations.ts'

const MOST_ENTRIES = 1000

const DRIVES = [...'CDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter) => `${letter}:\\`)

export type FolderEntry = {
  readonly name: string
  readonly path: string
  readonly isFolder: boolean
}

export type Listing = {
  readonly computer: string
  readonly folder: string
  /** Null at the top, except on Windows, where "" lists the drives. */
  readonly parent: string | null
  /** Folders first. */
  readonly entries: readonly FolderEntry[]
  readonly isCutShort: boolean
}

export type Wanted = {
  /** The nearest folder to this is listed, which by default is the user's home. */
  readonly near?: string | undefined
  /** Only the files that end so are listed. Without it, all are. */
  readonly endings?: readonly string[] | undefined
}

/** Links are kept as they are, since a virtual environment's Python is one. */
export async function browse({ near, endings }: Wanted, labFolder: string): Promise<Listing> {
  const isWindows = process.platform === 'win32'
  if (near === '' && isWindows) return listDrives()

  const folder = await nearestFolder(near ? resolvePath(near, labFolder) : homedir())
  const isWanted = ({ name, isFolder }: FolderEntry) =>
    isFolder || (endings?.some((ending) => name.toLowerCase().endsWith(ending)) ?? true)
  const entries = (await entriesOf(folder)).filter(isWanted).toSorted(inOrder)
  const top = isWindows ? '' : null

  return {
    computer: hostname(),
    folder,
    parent: dirname(folder) === folder ? top : dirname(folder),
    entries: entries.slice(0, MOST_ENTRIES),
    isCutShort: entries.length > MOST_ENTRIES,
  }
}

async function listDrives(): Promise<Listing> {
  const drives = await Promise.all(
    DRIVES.map(async (path) => ({ name: path, path, isFolder: await isFolder(path) })),
  )
  const entries = drives.filter((drive) => drive.isFolder)
  return { computer: hostname(), folder: '', parent: null, entries, isCutShort: false }
}

async function nearestFolder(path: string): Promise<string> {
  return dirname(path) === path || (await isFolder(path)) ? path : nearestFolder(dirname(path))
}

async function entriesOf(folder: string): Promise<FolderEntry[]> {
  const found = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw new InputError(`${folder} can't be opened: ${messageOf(error)}`)
  })

  return Promise.all(
    found.map(async (entry) => {
      const path = join(folder, entry.name)
      const leadsToFolder = entry.isSymbolicLink() && (await isFolder(path))
      return { name: entry.name, path, isFolder: entry.isDirectory() || leadsToFolder }
    }),
  )
}

function isFolder(path: string): Promise<boolean> {
  return stat(path).then(
    (found) => found.isDirectory(),
    () => false,
  )
}

/** Hidden ones, such as `.venv`, come last of their kind. */
function inOrder(a: FolderEntry, b: FolderEntry): number {
  const rank = (it: FolderEntry) => (it.isFolder ? 0 : 2) + Number(it.name.startsWith('.'))
  return rank(a) - rank(b) || a.name.localeCompare(b.name)
}
