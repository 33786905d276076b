/** Holding a value to a JSON Schema that somebody else wrote. */
import { type Schema, Validator } from '@cfworker/json-schema'
import { z } from 'zod'
import { messageOf } from './errors.ts'
import type { Json, JsonObject } from './json.ts'

/** Keywords whose error only says that a part has one. */
const RELAYS = ['properties', 'additionalProperties', 'items', 'prefixItems', '$ref', 'anyOf']

const TypeName = z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'])

/** The keywords that people get wrong by hand. The validator would take them without a word. */
const Keywords: z.ZodType = z.lazy(() => {
  const Part = z.preprocess((part) => (typeof part === 'boolean' ? {} : part), Keywords)

  return z.looseObject({
    type: z.union([TypeName, z.array(TypeName)], `use ${TypeName.options.join(', ')}`).optional(),
    properties: z.record(z.string(), Part).optional(),
    items: z.preprocess((items) => (Array.isArray(items) ? {} : items), Part).optional(),
    required: z.array(z.string()).optional(),
    enum: z.array(z.unknown()).optional(),
  })
})

/** A JSON Schema, as part of an input or a file. */
export const JsonSchema: z.ZodType<JsonObject> = z
  .record(z.string(), z.json())
  .superRefine((schema, context) => {
    for (const { path, message } of Keywords.safeParse(schema).error?.issues ?? []) {
      context.addIssue({ code: 'custom', path, message: `is not valid JSON Schema: ${message}` })
    }
  })

/** The function says what is wrong with a value, if anything. `subject` is what it calls the whole. */
export function schemaCheck({ $schema, ...schema }: JsonObject, subject: string) {
  const validator = new Validator(structuredClone(schema) as Schema, draftOf(String($schema)))

  return (value: Json): string | undefined => {
    try {
      const { valid, errors } = validator.validate(value)
      if (valid) return undefined

      const cause = errors.find(({ keyword }) => !RELAYS.includes(keyword)) ?? errors[0]
      const place = decodeURI(cause?.instanceLocation ?? '').slice(2)
      const text = cause?.keyword === 'false' ? 'it is not allowed' : (cause?.error ?? '')
      const worded = text.replace(/^Instance/, 'its').replace(/^its (?!type)/, 'it ')
      return `${place.replaceAll('/', '.') || subject} is wrong: ${worded.replace(/\.$/, '')}`
    } catch (error) {
      return `the schema can't be applied (${messageOf(error).split('\n')[0]})`
    }
  }
}

/** The default is 2020-12, as it is MCP's. */
function draftOf(uri: string) {
  if (uri.includes('draft-04')) return '4'
  return /draft-0[67]/.test(uri) ? '7' : '2020-12'
}
