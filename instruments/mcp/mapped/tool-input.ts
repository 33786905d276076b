import { asObject, isJsonObject, type Json, type JsonObject } from '../../../common/json.ts'
import type { Server } from '../server/server.ts'
import type { ToolCall } from '../server/server-instrument.ts'

export type Placed = readonly [path: string, value: Json]

/** A call's fixed arguments with values put in, checked against the tool's own schema. */
export function inputFor(server: Server, call: ToolCall, values: readonly Placed[]): JsonObject {
  const input = values.reduce<Json>(
    (built, [path, value]) => put(built, path.split('.'), value),
    call.with,
  )

  const name = `${server.name}.${call.tool}`
  const parsed = server.tool(call.tool)?.input.safeParse(input)
  if (parsed?.success) return parsed.data

  const problem = parsed?.error.issues[0]?.message ?? 'the server has no such tool'
  throw new Error(`${name}: ${problem}. Nothing was sent.`)
}

export function isIndex(key: string): boolean {
  return /^\d{1,4}$/.test(key)
}

function put(into: Json | undefined, [key, ...rest]: readonly string[], value: Json): Json {
  if (key === undefined) return value

  if (isJsonObject(into) || !isIndex(key)) {
    const object = asObject(into)
    return { ...object, [key]: put(object[key], rest, value) }
  }

  const list: Json[] = Array.isArray(into) ? [...into] : []
  list[Number(key)] = put(list[Number(key)], rest, value)
  return Array.from(list, (item) => item ?? null)
}
