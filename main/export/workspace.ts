/** The tables, figures and other files that a model or its code left in the run's workspace. */
import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { errorCode, InputError } from '../../common/errors.ts'
import { withFile } from '../assistant/workspace/files/confined.ts'
import { type Entry, entriesUnder } from '../assistant/workspace/files/listing.ts'
import { workspaceFolderOf } from '../assistant/workspace/workspaces.ts'
import { ancestryOf } from '../store/lineage.ts'
import { WORKSPACE_FOLDER } from './file-names.ts'
import type { Snapshot } from './snapshot.ts'

/** What code is given of a frame. The export has those pixels already. */
const COPY_OF_A_FRAME = /^frames\/\d+\.(npy|json)$/

const BAD_NAME = ['EEXIST', 'EINVAL', 'ENAMETOOLONG']

const USES_A_WORKSPACE = `tool IN ('run_python', 'run_command') OR tool LIKE 'workspace.%'`

/** A branch that has not yet used its own still sees its original's. Links are never followed. */
export async function workspaceOf(snapshot: Snapshot): Promise<{ folder: string; files: Entry[] }> {
  const { store, run } = snapshot
  const { root, originals } = ancestryOf(store, run.id)
  const folder = [root, ...originals]
    .map((it) => workspaceFolderOf(store.file, it))
    .find(existsSync)

  // A child shares its parent's, and the operator's calls all share one.
  const isShared = run.id !== root.id || run.policy.ledBy === 'operator'
  if (!folder || (isShared && snapshot.count(store.calls, USES_A_WORKSPACE) === 0)) {
    return { folder: '', files: [] }
  }

  const entries = await entriesUnder(folder, [], Infinity)
  const files = entries.filter(({ kind, path }) => kind === 'file' && !COPY_OF_A_FRAME.test(path))
  return { folder, files }
}

export async function writeWorkspace(snapshot: Snapshot, into: string): Promise<void> {
  const { folder, files } = await workspaceOf(snapshot)

  for (const { path } of files) {
    snapshot.throwIfHalted()
    const copy = join(into, WORKSPACE_FOLDER, path)
    const problem = await withFile(folder, path, async (file) => {
      await mkdir(dirname(copy), { recursive: true })
      await writeFile(copy, file.createReadStream({ autoClose: false }), {
        flag: 'wx',
        flush: true,
      })
    }).then(() => null, reasonToLeaveOut)
    snapshot.workspace.set(path, problem)
  }
}

/** Code may have removed a file since, or given it a name that not every disk allows. */
function reasonToLeaveOut(error: unknown): string {
  if (error instanceof InputError) return error.message
  if (BAD_NAME.includes(String(errorCode(error)))) return `This disk doesn't take its name.`
  throw error
}
