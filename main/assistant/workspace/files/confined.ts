/** The only ways into a workspace. Code may have left anything there, and may still be running. */
import { randomUUID } from 'node:crypto'
import { constants, type Stats } from 'node:fs'
import { type FileHandle, lstat, mkdir, open, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { InputError } from '../../../../common/errors.ts'
import { whenFree } from '../../../../common/when-free.ts'
import { namesIn } from './workspace-path.ts'

/** Windows has none of the last three, and reads them as 0. */
const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants

type Work<Result> = (path: string) => Promise<Result>

/** Gives `work` a path to the folder that `names` lead to, having followed no link. */
export async function inFolder<Result>(
  folder: string,
  [name, ...rest]: readonly string[],
  work: Work<Result>,
  makesFolders = false,
): Promise<Result> {
  if (name === undefined) return work(folder)

  const path = join(folder, name)
  if (makesFolders) await mkdir(path).catch(ignoring('EEXIST'))
  await expectKind(path, name, 'folder')
  if (process.platform !== 'linux') return inFolder(path, rest, work, makesFolders)

  // Through its handle, the folder stays the same even if sandboxed code swaps it for a link.
  const handle = await open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW)
  try {
    return await inFolder(`/proc/self/fd/${handle.fd}`, rest, work, makesFolders)
  } finally {
    await handle.close()
  }
}

export function withFile<Result>(
  workspace: string,
  path: string,
  work: (file: FileHandle, stats: Stats) => Promise<Result>,
): Promise<Result> {
  return atFile(workspace, path, false, async (located) => {
    await expectKind(located, path, 'file')

    // Opening a pipe would otherwise wait for a writer.
    const file = await open(located, O_RDONLY | O_NOFOLLOW | O_NONBLOCK)
    try {
      return await work(file, checkKind(await file.stat(), path, 'file'))
    } finally {
      await file.close()
    }
  })
}

export function readBytes(workspace: string, path: string, mostMib: number): Promise<Buffer> {
  return withFile(workspace, path, async (file, { size }) => {
    if (size > mostMib * 2 ** 20) {
      throw new InputError(`"${path}" is larger than the limit of ${mostMib} MiB.`)
    }

    const { buffer, bytesRead } = await file.read(Buffer.alloc(size), 0, size, 0)
    return buffer.subarray(0, bytesRead)
  })
}

/** Makes the folders on the way. A write that fails leaves the old file as it was. */
export function replaceFile(
  workspace: string,
  path: string,
  content: Parameters<typeof writeFile>[1],
): Promise<void> {
  return atFile(workspace, path, true, async (located) => {
    const old = await lstat(located).catch(ignoring('ENOENT'))
    const mode = old ? checkKind(old, path, 'file').mode & 0o777 : 0o666
    const draft = join(located, '..', `.${randomUUID()}`)

    try {
      await writeFile(draft, content, { flag: 'wx', mode })
      await whenFree(() => rename(draft, located))
    } finally {
      await rm(draft, { force: true })
    }
  })
}

export function kindOf(stats: Stats) {
  if (stats.isDirectory()) return 'folder'
  if (stats.isSymbolicLink() || (stats.isFile() && stats.nlink > 1)) return 'link'
  return stats.isFile() ? 'file' : 'pipe or device'
}

export function ignoring(code: string) {
  return (error: NodeJS.ErrnoException) => {
    if (error.code !== code) throw error
    return undefined
  }
}

function atFile<Result>(workspace: string, path: string, makes: boolean, work: Work<Result>) {
  const names = namesIn(path)
  const last = names.pop() ?? ''
  return inFolder(workspace, names, (folder) => work(join(folder, last)), makes)
}

async function expectKind(path: string, name: string, kind: 'file' | 'folder'): Promise<void> {
  const stats = await lstat(path).catch(ignoring('ENOENT'))
  if (!stats) throw new InputError(`The workspace has no ${kind} "${name}".`)
  checkKind(stats, name, kind)
}

function checkKind(stats: Stats, name: string, kind: 'file' | 'folder'): Stats {
  if (kindOf(stats) === kind) return stats
  throw new InputError(`"${name}" is a ${kindOf(stats)}, and not a plain ${kind}.`)
}
