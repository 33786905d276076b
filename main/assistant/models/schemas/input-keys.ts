import { asObject, type JsonObject } from '../../../../common/json.ts'
import { isObjectText } from '../call-arguments.ts'
import { aliasesOf } from '../tool-names.ts'
import { listOf, withRemark } from './parts.ts'

/** Anthropic refuses a schema with any other key at its top, such as `time (s)` or `θ`. */
const ILLEGAL_IN_KEY = /[^\w.-]/g

/** One tool's input, under keys that every service takes. Arguments are JSON, as text. */
export type InputKeys = {
  readonly schema: JsonObject
  forModel(input: string): string
  fromModel(input: string): string
}

/** Nothing if the tool's own keys will do. */
export function inputKeysOf(schema: JsonObject): InputKeys | undefined {
  const properties = Object.entries(asObject(schema.properties))
  const keys = properties.map(([key]) => key)
  const { forModel, fromModel } = aliasesOf(keys, ILLEGAL_IN_KEY)
  if (keys.every((key) => forModel(key) === key)) return undefined

  const alias = (key: string) => (keys.includes(key) ? forModel(key) : key)
  const renamed = properties.map(([key, part]) => {
    return [alias(key), alias(key) === key ? part : withRemark(asObject(part), `(This is ${key}.)`)]
  })

  return {
    schema: {
      ...schema,
      properties: Object.fromEntries(renamed),
      ...(schema.required && { required: listOf(schema.required).map(String).map(alias) }),
    },
    forModel: (input) => withKeys(input, alias),
    fromModel: (input) => withKeys(input, fromModel),
  }
}

function withKeys(input: string, rename: (key: string) => string): string {
  if (!isObjectText(input)) return input

  const entries = Object.entries(JSON.parse(input))
  return JSON.stringify(Object.fromEntries(entries.map(([key, value]) => [rename(key), value])))
}
