/** `run --export`: the engine does it, so that it happens even if the command has gone. */
import { setTimeout as sleep } from 'node:timers/promises'
import { InputError } from '../../common/errors.ts'
import type { Destination, ExportFormat } from '../../common/export-formats.ts'
import { resolvePath } from '../lab/locations.ts'
import type { Api } from '../server/contract.ts'
import type { Saved } from '../store/destinations.ts'
import type { Run } from '../store/records.ts'
import { tell } from './output.ts'
import { unlessInterrupted } from './progress.ts'

export type ExportFlags = { readonly export?: string; readonly format?: ExportFormat }

const LOOK_MS = 50

export function destinationOf({ export: folder, format }: ExportFlags): Destination | undefined {
  if (folder !== undefined) return { folder: resolvePath(folder), format }
  if (format) throw new InputError('--format is that of an export. Name its folder with --export.')
  return undefined
}

/** Undefined for a run that has no folder, or has not ended. */
export async function untilSaved(api: Api, { id, status }: Run): Promise<Saved | undefined> {
  if (!['completed', 'failed', 'cancelled'].includes(status)) return undefined

  const { pending, saved } = await api.saving({ run: id })
  if (!pending.includes(id)) return saved ?? undefined

  tell('Exporting…', 'dim')
  return unlessInterrupted(awaitSaved(api, id))
}

async function awaitSaved(api: Api, id: number): Promise<Saved | undefined> {
  while (true) {
    await sleep(LOOK_MS)
    const { pending, saved } = await api.saving({ run: id })
    if (!pending.includes(id)) return saved ?? undefined
  }
}
