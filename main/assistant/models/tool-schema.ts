import {
  asObject,
  isJsonObject,
  type Json,
  type JsonObject,
  valueAt,
} from '../../../common/json.ts'

/** No model writes a text this long by mistake. */
const GENEROUS_LENGTH = 1000
const JSON_TYPES = ['string', 'number', 'boolean', 'null', 'array', 'object']

const portable = new WeakMap<JsonObject, JsonObject>()

/**
 * A tool's schema in a form that every service takes, and without what tells a model nothing. Calls
 * are still checked by the original.
 */
export function portableSchema(schema: JsonObject): JsonObject {
  const known = portable.get(schema) ?? { properties: {}, ...compact(schema), type: 'object' }
  portable.set(schema, known)
  return known
}

function compact({ $schema: _dialect, $defs, ...own }: JsonObject): JsonObject {
  const definitions = Object.entries(asObject($defs))
  const needed = definitions.filter(([, definition]) => !isAnyJson(definition))
  const anything = definitions
    .filter(([, definition]) => isAnyJson(definition))
    .map(([name]) => `#/$defs/${name}`)

  function within(value: Json): Json {
    if (Array.isArray(value)) return value.map(within)
    return isJsonObject(value) ? tidy(value) : value
  }

  function tidy(part: JsonObject): JsonObject {
    const kept = Object.entries(part)
      .filter(([key, value]) => !isNoise(key, value ?? null))
      .filter(([key, value]) => key !== '$ref' || !anything.includes(String(value)))
    return withItems(Object.fromEntries(kept.map(([key, value]) => [key, within(value ?? null)])))
  }

  return tidy(needed.length > 0 ? { ...own, $defs: Object.fromEntries(needed) } : own)
}

/** Each looks at the value too, since a tool's own property may have a keyword's name. */
function isNoise(key: string, value: Json): boolean {
  switch (key) {
    case 'minimum':
    case 'maximum':
      return typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER
    case 'maxLength':
      return typeof value === 'number' && value >= GENEROUS_LENGTH
    case 'additionalProperties':
      return value === false
    case 'propertyNames':
      return JSON.stringify(value) === '{"type":"string"}'
    case 'title':
      return typeof value === 'string'
    default:
      return false
  }
}

function isAnyJson(definition: Json | undefined): boolean {
  const options = valueAt(definition ?? null, 'anyOf')
  const types = Array.isArray(options) ? options.map((option) => valueAt(option, 'type')) : []
  return JSON_TYPES.every((type) => types.includes(type))
}

/** OpenAI and Gemini refuse an array with no schema for `items`, which is how a tuple is written. */
function withItems(schema: JsonObject): JsonObject {
  if (schema.type !== 'array' || isJsonObject(schema.items ?? null)) return schema

  const members = Array.isArray(schema.prefixItems) ? schema.prefixItems : [{}]
  const kinds: Json[] = [...new Map(members.map((each) => [JSON.stringify(each), each])).values()]
  return { ...schema, items: kinds.length > 1 ? { anyOf: kinds } : (kinds[0] ?? {}) }
}
