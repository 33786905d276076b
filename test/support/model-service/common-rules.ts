/** What all three protocols demand. */
import { schemaProblems } from './schema-rules.ts'

export const NAME = /^[\w-]{1,64}$/
export const IMAGE_URL = /^data:image\/(png|jpeg|webp|gif);base64,[A-Za-z0-9+/]+=*$/

/** `tools` are `{ name, schema }`. */
export function* toolProblems(tools) {
  if (tools === undefined) return
  if (tools.length === 0) yield 'tools may not be empty'
  if (tools.length > 128) yield 'more than 128 tools'

  const names = new Set()
  for (const { name, schema } of tools) {
    if (!NAME.test(name)) yield `invalid tool name ${name}`
    if (names.has(name)) yield `duplicate tool name ${name}`
    for (const problem of schemaProblems(schema)) yield `the schema of ${name} ${problem}`
    names.add(name)
  }
}

export function holdsObject(text) {
  try {
    return JSON.parse(text).constructor === Object
  } catch {
    return false
  }
}

/** `steps` are `{ calls }`, `{ result }` or `{}` for anything else, with ids, in their order. */
export function* pairingProblems(steps) {
  const seen = new Set()
  const open = new Set()

  for (const { calls = [], result } of [...steps, {}]) {
    if (result !== undefined) {
      if (!open.delete(result)) yield `result ${result} has no call`
      continue
    }
    if (open.size > 0) yield `no result follows ${[...open].join(', ')}`
    open.clear()

    for (const id of calls) {
      if (seen.has(id)) yield `duplicate call id ${id}`
      seen.add(id)
      open.add(id)
    }
  }
}
