import { z } from 'zod'
import { givenSchemas } from '../../../common/given-schema.ts'
import { asObject, isJsonObject, type JsonObject } from '../../../common/json.ts'
import { schemaCheck } from '../../../common/json-schema.ts'

/** With any of these, a schema may allow keys that its `properties` don't list. */
const OPENINGS = ['patternProperties', 'allOf', 'anyOf', 'oneOf', 'if', '$ref']

/** Checks input against a server's own JSON Schema, which is also what models are shown. */
export function inputSchema(given: JsonObject): z.ZodType<JsonObject> {
  const { $schema, ...schema } = given
  const problemWith = schemaCheck(given, 'the input')

  const input = z
    .record(z.string(), z.json({ error: 'expected JSON, whose numbers are finite' }))
    .transform((given) => ({ ...numericDefaultsOf(schema), ...given }))
    .superRefine((filled, context) => {
      const keys = Object.keys(filled).filter((key) => !takesArgument(schema, key))
      const message = keys.length > 0 ? undefined : problemWith(filled)

      if (keys.length > 0) context.addIssue({ code: 'unrecognized_keys', keys })
      if (message) context.addIssue({ code: 'custom', message })
    })

  givenSchemas.set(input, schema)
  return input
}

export function argumentsOf({ properties }: JsonObject): JsonObject {
  return asObject(properties)
}

/** Stricter than JSON Schema: a server would ignore a misspelt argument, and use its default. */
export function takesArgument(schema: JsonObject, name: string): boolean {
  const { properties, additionalProperties = properties === undefined } = schema
  const isOpen = additionalProperties !== false || OPENINGS.some((keyword) => keyword in schema)
  return isOpen || Object.hasOwn(argumentsOf(schema), name)
}

/** These are sent, so that limits bind them and the record shows them. */
export function numericDefaultsOf(schema: JsonObject): Record<string, number> {
  const defaults = Object.entries(argumentsOf(schema)).flatMap(([name, argument]) =>
    isJsonObject(argument) && typeof argument.default === 'number'
      ? [[name, argument.default] as const]
      : [],
  )
  return Object.fromEntries(defaults)
}
