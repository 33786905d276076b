import { z } from 'zod'
import { messageOf } from '../../../common/errors.ts'
import type { JsonObject } from '../../../common/json.ts'
import { inputSchema } from './input-schema.ts'

/** A tool as its server lists it. */
export interface RemoteTool {
  readonly name: string
  readonly description: string
  readonly isReadOnly: boolean
  readonly schema: JsonObject
  readonly input: z.ZodType<JsonObject>
}

const Named = z.object({ name: z.string().min(1) })

const Listed = Named.extend({
  title: z.string().nullish(),
  description: z.string().nullish(),
  inputSchema: z.record(z.string(), z.json()),
  annotations: z.object({ readOnlyHint: z.unknown().optional() }).nullish(),
  execution: z.object({ taskSupport: z.string().nullish() }).nullish(),
})

/** A tool that can't be used is left out, with a line in the log, and takes no other with it. */
export function usableTools(listed: readonly unknown[], log: (text: string) => void): RemoteTool[] {
  const tools = new Map<string, RemoteTool>()

  for (const entry of listed) {
    const name = Named.safeParse(entry).data?.name ?? 'A tool with no name'
    try {
      if (tools.has(name)) throw new Error('another tool has the same name.')
      tools.set(name, remoteTool(entry))
    } catch (error) {
      log(`${name} is not offered: ${messageOf(error)}`)
    }
  }
  return [...tools.values()]
}

function remoteTool(entry: unknown): RemoteTool {
  const { data: tool, error } = Listed.safeParse(entry)
  if (!tool) throw new Error(`its ${error.issues[0]?.path.join('.')} is not valid MCP.`)
  if (tool.execution?.taskSupport === 'required') throw new Error('it runs only as an MCP task.')

  const schema = { type: 'object', ...tool.inputSchema }
  if (schema.type !== 'object') throw new Error('its input is not an object.')

  return {
    name: tool.name,
    description: tool.description || tool.title || tool.name,
    isReadOnly: tool.annotations?.readOnlyHint === true,
    schema,
    input: inputSchema(schema),
  }
}
