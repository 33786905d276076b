/** What the services refuse in a tool's schema. One tool that breaks a rule fails the whole request. */
import { Ajv2020 } from 'ajv/dist/2020.js'

const ajv = new Ajv2020()

const NOT_AT_THE_TOP = ['anyOf', 'oneOf', 'allOf', 'enum', 'const', 'not', '$ref']
const KEY = /^[\w.-]{1,64}$/

/** The fields of the `Schema` in Gemini's reference, and one that its compatible route adds. */
const GEMINI_KEYWORDS = `type format title description nullable enum items properties required anyOf
  minItems maxItems minProperties maxProperties minLength maxLength pattern minimum maximum default
  example propertyOrdering additionalProperties`.split(/\s+/)

/** OpenAI's rules and Anthropic's together, since a gateway may stand before either. */
export function* schemaProblems(schema) {
  if (schema?.type !== 'object') return yield 'is not of type object'
  if (!ajv.validateSchema(schema)) yield `is not of draft 2020-12: ${ajv.errorsText()}`

  for (const keyword of NOT_AT_THE_TOP) if (keyword in schema) yield `has ${keyword} at the top`
  for (const key of Object.keys(schema.properties ?? {})) {
    if (!KEY.test(key)) yield `has the invalid key ${key}`
  }

  for (const { type, items, pattern, $ref } of partsOf(schema)) {
    if ([type].flat().includes('array') && !items) yield 'has an array that is missing items'
    if (/\\p\{|\(\?<\w/i.test(pattern)) yield `has a pattern that Python can't read: ${pattern}`
    if ($ref && !pointedAt($ref, schema)) yield `has a reference to nothing: ${$ref}`
  }
}

export function* geminiSchemaProblems(schema) {
  for (const part of partsOf(schema)) {
    const unknown = Object.keys(part).filter((keyword) => !GEMINI_KEYWORDS.includes(keyword))
    const { type, format, enum: choices, required = [], properties = {} } = part

    if (unknown.length > 0) yield `has the unknown name ${unknown}`
    if (Array.isArray(type)) yield 'has a list of types'
    if (choices && type !== 'string') yield 'has an enum that is not of type string'
    if (choices?.some((choice) => typeof choice !== 'string' || !choice)) yield 'has a bad enum'
    if (type === 'string' && format && format !== 'date-time') yield `has the format ${format}`
    if ([required].flat().some((key) => !properties?.[key])) yield 'requires an undefined property'
  }
}

function* partsOf(schema) {
  if (typeof schema !== 'object' || schema === null) return
  yield schema

  const named = [schema.properties, schema.$defs, schema.definitions]
  const listed = [schema.anyOf, schema.oneOf, schema.allOf, schema.prefixItems]
  const within = [...named, ...listed].flatMap((each) => Object.values(each ?? {}))
  for (const part of [...within, schema.items, schema.additionalProperties]) yield* partsOf(part)
}

function pointedAt(reference, schema) {
  const [start, ...keys] = reference.split('/')
  return start === '#' && keys.reduce((part, key) => part?.[key], schema)
}
