import { messageOf } from '../../common/errors.ts'
import { isJsonObject, type Json, type JsonObject } from '../../common/json.ts'
import type { ModelTrial } from '../../main/assistant/models/try-model.ts'
import type { Edit, Entry, EntryEdit } from '../../main/lab/edit/edits.ts'
import type { LabFile } from '../../main/server/setup/contract.ts'

/** What the form for an entry of the lab file is given. */
export type Editing = {
  /** Undefined for a new one. */
  readonly entry: Entry | undefined
  readonly file: LabFile
  editOf(name: string, value: Json): EntryEdit
  /** Throws the reason why a model gave no reply. */
  test(edit: Edit, key?: string): Promise<ModelTrial>
  /** Leaves the form, or throws the reason why nothing was changed. */
  save(edit: Edit, key?: string): Promise<void>
}

/**
 * A refused edit was never written, so the line that its error names is nowhere to be seen. But in a
 * file that was changed by hand, the mistake may be on one that is.
 */
export function refusalOf(edit: Edit, { file, isChanged }: LabFile, error: unknown): Error {
  const message = messageOf(error)
  if (isChanged || !message.startsWith(`${file}, line `)) return new Error(message)

  const problem = message.slice(file.length).replace(/^, line \d+: /, '')
  const main = edit.action === 'several' ? edit.edits[0] : edit
  const entry = main && 'name' in main ? `${main.section}.${main.name}` : undefined
  const within = entry && problem.startsWith(entry) ? problem.slice(entry.length) : problem
  return new Error(within.replace(/^(models\[\d+\])?(\.|: )/, ''))
}

export function keysOf(entry: Entry | undefined): JsonObject {
  return isJsonObject(entry?.value) ? entry.value : {}
}

export function textOf(value: Json | undefined): string {
  return String(value ?? '')
}
