import { isJsonObject, type Json, type JsonObject } from '../../common/json.ts'
import type { Edit, Entry } from '../../main/lab/edit/edits.ts'

/** What the form for an entry of the lab file is given. */
export type Editing = {
  /** Undefined for a new one. */
  readonly entry: Entry | undefined
  readonly revision: string
  editOf(name: string, value: Json): Edit
  /** Leaves the form, or throws the reason why nothing was changed. */
  save(edit: Edit, key?: string): Promise<void>
}

export function keysOf(entry: Entry | undefined): JsonObject {
  return isJsonObject(entry?.value) ? entry.value : {}
}

export function textOf(value: Json | undefined): string {
  return String(value ?? '')
}
