import { isJsonObject, type Json } from '../../common/json.ts'
import { shortened } from '../../common/text/shorten.ts'

const LONGEST_INPUT = 120

/** A call that has no plan to describe it: "scope.set z: 72". */
export function describeCall(tool: string, input: Json): string {
  const entries = isJsonObject(input) ? Object.entries(input) : []
  const text = entries.map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join(', ')
  return `${tool} ${shortened(text, LONGEST_INPUT)}`.trimEnd()
}
