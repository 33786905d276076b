import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { whenFree } from '../../../common/when-free.ts'
import type { ToolContext } from '../../executor/tool.ts'
import type { Run } from '../../store/records.ts'
import { copyFiles } from './files/listing.ts'

/** Each of the operator's calls is a run, and one must be able to read what another wrote. */
export function workspaceFolderOf(database: string, { id, policy }: Run): string {
  return join(`${database}.workspaces`, policy.ledBy === 'operator' ? 'operator' : `run-${id}`)
}

/** The folders of one experiment's runs. Each is made at its first use. */
export class Workspaces {
  readonly #database: string

  constructor(database: string) {
    this.#database = database
  }

  /** The workspace of a call. A branch's begins as a copy, so that the original stays as it was. */
  async of(context: ToolContext): Promise<string> {
    const { root, originals } = context.ancestry()
    const own = workspaceFolderOf(this.#database, root)
    if (existsSync(own)) return own

    const original = originals.map((run) => workspaceFolderOf(this.#database, run)).find(existsSync)
    if (original) await this.#copy(original, own, context.signal)
    else await mkdir(own, { recursive: true })
    return own
  }

  /** The copy appears whole or not at all. Of two calls that make it at once, the first wins. */
  async #copy(original: string, own: string, signal: AbortSignal): Promise<void> {
    const draft = await mkdtemp(`${own}-`)
    try {
      await copyFiles(original, draft, signal)
      await whenFree(() => rename(draft, own))
    } catch (error) {
      if (!existsSync(own)) throw error
    } finally {
      await rm(draft, { recursive: true, force: true })
    }
  }
}
