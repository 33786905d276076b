/** An agent's last reply as a JSON value, held to a schema. */
import { messageOf } from '../../../common/errors.ts'
import type { Json, JsonObject } from '../../../common/json.ts'
import { schemaCheck } from '../../../common/json-schema.ts'

const FENCED = /^```(?:json)?[ \t]*\r?\n(.*?)^```/gims

export function outputInstructions(schema: JsonObject): string {
  return `Your last reply must be one JSON value and nothing else, valid against this JSON Schema: ${JSON.stringify(schema)}`
}

/** Models often put the value in a code block among other words. The last block counts. */
export function readOutput(
  text: string,
  schema: JsonObject,
): { output: Json } | { problem: string } {
  let output: Json
  try {
    output = JSON.parse([...text.matchAll(FENCED)].at(-1)?.[1] ?? text)
  } catch (error) {
    return { problem: `it is not JSON (${messageOf(error)})` }
  }

  const problem = schemaCheck(schema, 'the answer')(output)
  return problem ? { problem } : { output }
}
