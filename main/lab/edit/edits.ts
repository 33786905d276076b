import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { isJsonObject, type Json, type JsonObject } from '../../../common/json.ts'
import { parseSource } from '../../../common/yaml/yaml-source.ts'
import { masked, unmasked } from './masks.ts'

const Section = z.enum(['models', 'instruments', 'mcpServers', 'limits', 'safeState'])
const Value = z.custom<Json>((value) => value !== undefined)

export type Section = z.infer<typeof Section>

/** A change to one entry. A model has no `name` but its place in the list, from "0". */
const EntryEdit = z.discriminatedUnion('action', [
  z.object({ action: z.literal('add'), section: Section, name: z.string(), value: Value }),
  z.object({
    action: z.literal('change'),
    section: Section,
    name: z.string(),
    value: Value,
    renameTo: z.string().optional(),
  }),
  z.object({ action: z.literal('remove'), section: Section, name: z.string() }),
])

export type EntryEdit = z.infer<typeof EntryEdit>

/** One change to the lab file, which is made whole or not at all. */
export const Edit = z.discriminatedUnion('action', [
  ...EntryEdit.options,
  z.object({ action: z.literal('paste'), text: z.string() }),
  z.object({
    action: z.literal('several'),
    edits: z.array(EntryEdit),
    /** The lab's interpreter. With null, Fiducial makes its own environments. */
    python: z.string().nullable(),
  }),
])

export type Edit = z.infer<typeof Edit>

export type Entry = { readonly name: string; readonly value: Json }

const PASTED_BLOCK = { noun: "client's block", key: 'mcpServers' }

/** What a page may see of a section. */
export function entriesOf(content: JsonObject, section: Section): Entry[] {
  return [...sectionOf(content, section)].map(([name, value]) => ({ name, value: masked(value) }))
}

export function withEdit(content: JsonObject, edit: Edit): JsonObject {
  if (edit.action === 'paste') {
    return pastedServers(edit.text).reduce((soFar, server) => {
      return withEdit(soFar, { action: 'add', section: 'mcpServers', ...server })
    }, content)
  }

  if (edit.action === 'several') {
    const { python: _, ...others } = edit.edits.reduce(withEdit, content)
    return edit.python === null ? others : { ...others, python: edit.python }
  }

  const { action, section, name } = edit
  const entries = sectionOf(content, section)
  const to = nameAfter(edit)
  if ((action === 'add' || to !== name) && entries.has(to)) {
    throw new InputError(`There is already "${to}" under ${section}. Change that one instead.`)
  }
  if (action !== 'add' && !entries.has(name)) {
    throw new InputError(`There is no "${name}" under ${section}.`)
  }

  if (action !== 'remove') entries.set(to, unmasked(edit.value, entries.get(name)))
  if (action === 'remove' || to !== name) entries.delete(name)

  // An empty section keeps its heading, and so any comment that stands with it.
  const filled = section === 'models' ? [...entries.values()] : Object.fromEntries(entries)
  return { ...content, [section]: entries.size > 0 ? filled : null }
}

export function nameAfter(edit: EntryEdit): string {
  return (edit.action === 'change' && edit.renameTo) || edit.name
}

function sectionOf(content: JsonObject, section: Section): Map<string, Json> {
  const value = content[section]
  const entries = Array.isArray(value) || isJsonObject(value) ? Object.entries(value) : []
  return new Map(entries.map(([name, entry]) => [name, entry ?? null]))
}

/**
 * The servers in another client's settings: all of the file, its `mcpServers` or `servers`, or one
 * `"name": { ... }` cut out of that.
 */
function pastedServers(text: string): { name: string; value: Json }[] {
  const bare = text.replace(/^\s*(```.*|\/\/.*)$/gm, '').trim()
  const whole = bare.startsWith('"') ? `{ ${bare} }` : bare
  const { written } = parseSource(whole, 'The pasted text', PASTED_BLOCK)

  if (typeof written.command === 'string' || typeof written.url === 'string') {
    throw new InputError('This server has no name. Paste its name too: "name": { ... }')
  }

  const servers = written.mcpServers ?? written.servers ?? written
  const entries = isJsonObject(servers) ? Object.entries(servers) : []
  if (entries.length === 0) throw new InputError('There is no server in the pasted text.')

  return entries.map(([name, value]) => ({ name, value: value ?? null }))
}
