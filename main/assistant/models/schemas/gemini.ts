import { asObject, type Json, type JsonObject } from '../../../../common/json.ts'
import { allOf, anyOf, inliner, listOf, mapParts, withRemark } from './parts.ts'

const TAKEN = new Set([
  ...['type', 'nullable', 'description', 'default', 'anyOf', 'minimum', 'maximum'],
  ...['properties', 'required', 'additionalProperties', 'minProperties', 'maxProperties'],
  ...['items', 'minItems', 'maxItems', 'pattern', 'minLength', 'maxLength'],
])

/** Of the rest, those that a model needs to get a call right. */
const TOLD = ['enum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'format', 'prefixItems']

/** A portable schema in the part of OpenAPI that Gemini documents, which has no references. */
export function geminiSchema(root: JsonObject): JsonObject {
  const inline = inliner(root)
  const visit = (part: JsonObject) => inline(part, rewrite)

  function rewrite({ $defs: _new, definitions: _old, ...part }: JsonObject): JsonObject {
    const { allOf: members, oneOf, const: constant, ...own } = mapParts(part, visit)
    const renamed = {
      ...(oneOf && { anyOf: oneOf }),
      ...(constant !== undefined && { enum: [constant] }),
    }
    return narrowed(withOneType(allOf([...listOf(members).map(asObject), own, renamed])))
  }

  return visit(root)
}

/** Null is no type there, but a mark on another. */
function withOneType({ type, anyOf: options, ...schema }: JsonObject): JsonObject {
  const types = [type ?? []].flat()
  const all = options ? listOf(options).map(asObject) : types.map((each) => ({ type: each }))
  const others = all.filter((option) => option.type !== 'null')

  const { items, ...rest } = schema
  const withItems = others.map((each) => (each.type === 'array' ? { items, ...each } : each))
  return {
    ...(types.length === 1 && { type, items }),
    ...allOf([anyOf(withItems), rest]),
    ...(others.length < all.length && { nullable: true }),
  }
}

function narrowed({ required, ...schema }: JsonObject): JsonObject {
  const isText = (choice: Json) => typeof choice === 'string' && choice !== ''
  const hasTextChoices = Array.isArray(schema.enum) && schema.enum.every(isText)
  const keys = listOf(required).filter((key) => String(key) in asObject(schema.properties))

  const taken = {
    ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => TAKEN.has(keyword))),
    ...(hasTextChoices && { type: 'string', enum: schema.enum }),
    ...(keys.length > 0 && { required: keys }),
  }
  const told = TOLD.filter((keyword) => keyword in schema && !(keyword in taken))
  const remarks = told.map((keyword) => `${keyword}: ${JSON.stringify(schema[keyword])}`)
  return told.length > 0 ? withRemark(taken, `(${remarks.join(', ')})`) : taken
}
