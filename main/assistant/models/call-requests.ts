import { randomUUID } from 'node:crypto'
import type { JsonObject } from '../../../common/json.ts'
import type { ToolRequest } from '../../store/message-records.ts'
import { derivedId, uniqueIds } from './call-ids.ts'
import type { Aliases } from './tool-names.ts'

type Asked = {
  readonly id: string
  readonly name: string
  /** Text, but for a gateway that has parsed it. */
  readonly input: string | JsonObject | null
  readonly extra?: JsonObject
}

/** A reply's calls as they are stored: each with an id of its own, and its arguments unrepaired. */
export function requestsOf(calls: readonly Asked[], names: Aliases): ToolRequest[] {
  const unique = uniqueIds()

  return calls.map(({ id, name, input, extra = {} }) => {
    const text = typeof input === 'string' ? input : JSON.stringify(input ?? {})
    return {
      id: unique(id || derivedId(randomUUID())),
      tool: names.fromModel(name),
      arguments: text.trim() ? text : '{}',
      ...(Object.keys(extra).length > 0 && { extra }),
    }
  })
}
