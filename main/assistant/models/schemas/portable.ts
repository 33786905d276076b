import { asObject, isJsonObject, type Json, type JsonObject } from '../../../../common/json.ts'
import { asOneObject } from './one-object.ts'
import { anyOf, distinct, inliner, listOf, mapParts, pointedAt, withRemark } from './parts.ts'

/** No model writes a text this long by mistake. */
const GENEROUS_LENGTH = 1000
const JSON_TYPES = ['string', 'number', 'boolean', 'null', 'array', 'object']
const TYPES: readonly Json[] = [...JSON_TYPES, 'integer']

const DEFINITION = /^#\/(\$defs|definitions)\/[^/]+$/

/** Unicode classes and named groups, for which OpenAI calls a pattern invalid. */
const ONLY_JAVASCRIPT = /\\p\{|\(\?<\w/i

const portable = new WeakMap<JsonObject, JsonObject>()

/**
 * A tool's schema in a form that the services take, and without what tells a model nothing. It may
 * allow more than the original, by which calls are still checked.
 */
export function portableSchema(schema: JsonObject): JsonObject {
  const known = portable.get(schema) ?? asOneObject(compact(schema))
  portable.set(schema, known)
  return known
}

function compact(root: JsonObject): JsonObject {
  const inline = inliner(root)

  function tidy(part: JsonObject): JsonObject {
    if (isAnyJson(part)) return { description: part.description }
    return withItems(mapParts(withoutNoise(inDraft2020(part)), visit))
  }

  // Any other reference may point at something that the rewriting moves.
  function visit(part: JsonObject): JsonObject {
    const reference = String(part.$ref)
    const target = DEFINITION.test(reference) && pointedAt(reference, root)
    return target && !isAnyJson(target) ? tidy(part) : inline(part, tidy)
  }

  const needed = Object.entries(asObject(root.$defs)).filter(([, part]) => !isAnyJson(part))
  return visit({ ...root, $defs: needed.length > 0 ? Object.fromEntries(needed) : undefined })
}

/** Anthropic holds a schema to that draft, and servers write earlier ones, or make up types. */
function inDraft2020({ type, required, ...schema }: JsonObject): JsonObject {
  const types = [type ?? []].flat()
  const keys = distinct(listOf(required).filter((key) => typeof key === 'string'))
  const { items, pattern, minimum, maximum, exclusiveMinimum, exclusiveMaximum } = schema

  const updated = {
    ...(types.every((each) => TYPES.includes(each)) && { type }),
    ...schema,
    ...(keys.length > 0 && { required: keys }),
    ...(Array.isArray(items) && { prefixItems: items, items: undefined }),
    ...(exclusiveMinimum === true && { exclusiveMinimum: minimum, minimum: undefined }),
    ...(exclusiveMaximum === true && { exclusiveMaximum: maximum, maximum: undefined }),
  }
  if (type && !updated.type) return inDraft2020(withRemark(updated, `(type: ${type})`))
  if (!ONLY_JAVASCRIPT.test(String(pattern))) return updated
  return withRemark({ ...updated, pattern: undefined }, `(pattern: ${pattern})`)
}

function withoutNoise(schema: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter((entry) => !isNoise(...entry)))
}

function isNoise(keyword: string, value: Json | undefined): boolean {
  if (value === undefined) return true
  if (value === null) return keyword !== 'default' && keyword !== 'const'

  switch (keyword) {
    case 'minimum':
    case 'maximum':
      return Math.abs(Number(value)) === Number.MAX_SAFE_INTEGER
    case 'maxLength':
      return Number(value) >= GENEROUS_LENGTH
    case 'additionalProperties':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return value === false
    case 'propertyNames':
      return JSON.stringify(value) === '{"type":"string"}'
    default:
      return ['title', '$schema', '$id'].includes(keyword)
  }
}

function isAnyJson(definition: Json | undefined): boolean {
  const types = listOf(asObject(definition).anyOf).map((option) => asObject(option).type)
  return JSON_TYPES.every((type) => types.includes(type))
}

/** OpenAI and Gemini refuse an array with no schema for `items`, which is how a tuple is written. */
function withItems(schema: JsonObject): JsonObject {
  if (![schema.type].flat().includes('array') || isJsonObject(schema.items)) return schema
  return { ...schema, items: anyOf(listOf(schema.prefixItems).map(asObject)) }
}
