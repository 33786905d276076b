import { InputError } from '../../../common/errors.ts'
import { isJsonObject, type Json } from '../../../common/json.ts'
import { parseSource } from '../../../common/yaml/yaml-source.ts'

const BLOCK = { noun: "client's block", key: 'mcpServers' }

/**
 * The servers in another client's settings: all of the file, its `mcpServers` or `servers`, or one
 * `"name": { ... }` cut out of that.
 */
export function pastedServers(text: string): { name: string; value: Json }[] {
  const bare = text.replace(/^\s*(```.*|\/\/.*)$/gm, '').trim()
  const whole = bare.startsWith('"') ? `{ ${bare} }` : bare
  const { written } = parseSource(whole, 'The pasted text', BLOCK)

  if (typeof written.command === 'string' || typeof written.url === 'string') {
    throw new InputError('This server has no name. Paste its name too: "name": { ... }')
  }

  const servers = written.mcpServers ?? written.servers ?? written
  const entries = isJsonObject(servers) ? Object.entries(servers) : []
  if (entries.length === 0) throw new InputError('There is no server in the pasted text.')

  return entries.map(([name, value]) => ({ name, value: value ?? null }))
}
