import { chmod, lstat, opendir } from 'node:fs/promises'
import { join } from 'node:path'
import { InputError } from '../../../../common/errors.ts'
import { ignoring, inFolder, kindOf, replaceFile, withFile } from './confined.ts'

export const MOST_ENTRIES = 10_000

export type Entry = {
  /** From the workspace, with forward slashes. */
  readonly path: string
  readonly kind: ReturnType<typeof kindOf>
  readonly bytes: number
  readonly changedAt: number
}

/** What is in a folder and below it, nearest first. It stops once it has more than `most`. */
export async function entriesUnder(workspace: string, top: readonly string[], most: number) {
  const entries: Entry[] = []
  const folders = [top]

  async function visit(folder: string, names: readonly string[]): Promise<void> {
    for await (const { name } of await opendir(folder)) {
      // On Linux a name may hold a backslash, which a workspace's path takes for a separator.
      const stats = await lstat(join(folder, name)).catch(ignoring('ENOENT'))
      if (!stats || name.includes('\\')) continue

      const path = [...names, name].join('/')
      entries.push({ path, kind: kindOf(stats), bytes: stats.size, changedAt: stats.ctimeMs })
      if (stats.isDirectory()) folders.push([...names, name])
      if (entries.length > most) return
    }
  }

  for (const names of folders) {
    if (entries.length <= most) await inFolder(workspace, names, (folder) => visit(folder, names))
  }
  return entries
}

/** Links, pipes and empty folders are left behind. */
export async function copyFiles(from: string, to: string, signal: AbortSignal): Promise<void> {
  const entries = await entriesUnder(from, [], MOST_ENTRIES)
  if (entries.length > MOST_ENTRIES) {
    throw new InputError(`${from} has more than ${MOST_ENTRIES} files, too many to copy.`)
  }

  for (const { path } of entries.filter(({ kind }) => kind === 'file')) {
    await withFile(from, path, async (file, { mode }) => {
      await replaceFile(to, path, file.createReadStream({ autoClose: false, signal }))
      await chmod(join(to, path), mode & 0o777)
    })
  }
}
