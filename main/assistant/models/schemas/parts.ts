/** Walking and joining JSON Schemas. Only keywords are touched, never a tool's own names or values. */
import { unescape as unescapeUri } from 'node:querystring'
import { asObject, isJsonObject, type Json, type JsonObject } from '../../../../common/json.ts'

const HOLDING_ONE = ['items', 'additionalProperties', 'propertyNames', 'contains', 'not']
const CONDITIONS = ['if', 'then', 'else']
const HOLDING_LIST = ['anyOf', 'oneOf', 'allOf', 'prefixItems']
const HOLDING_NAMED = [
  'properties',
  'patternProperties',
  'dependentSchemas',
  '$defs',
  'definitions',
]

/** A few references that each lead to two more would fill the memory. */
const MOST_FOLLOWED = 200

type Rewrite = (part: JsonObject) => JsonObject

/** Rewrites the schemas directly within one. `true` and `false` in place of one become `{}`. */
export function mapParts(schema: JsonObject, rewrite: Rewrite): JsonObject {
  const one = (part: Json | undefined) => rewrite(asObject(part))

  return mapValues(schema, (value, keyword) => {
    if (HOLDING_LIST.includes(keyword)) return listOf(value).map(one)
    if (HOLDING_NAMED.includes(keyword)) return mapValues(asObject(value), one)

    const holdsOne = HOLDING_ONE.includes(keyword) || CONDITIONS.includes(keyword)
    return holdsOne && isJsonObject(value) ? one(value) : value
  })
}

/**
 * The function puts what a part's `$ref` points at in its place, and hands that to `rewrite`. A
 * reference to nothing, or to a part that is being rewritten already, stands for any value.
 */
export function inliner(root: JsonObject) {
  const open = new Set<string>()
  let followed = 0

  return function inline({ $ref, ...own }: JsonObject, rewrite: Rewrite): JsonObject {
    if (typeof $ref !== 'string' || open.has($ref) || followed++ >= MOST_FOLLOWED) {
      return rewrite(own)
    }

    const { $defs: _new, definitions: _old, ...target } = pointedAt($ref, root) ?? {}
    open.add($ref)
    const rewritten = inline({ ...allOf([target, own]), $ref: target.$ref }, rewrite)
    open.delete($ref)
    return rewritten
  }
}

export function pointedAt(reference: string, root: JsonObject): JsonObject | undefined {
  const [start, ...steps] = reference.split('/')
  if (start !== '#') return undefined

  const keys = steps.map((step) => unescapeUri(step).replaceAll('~1', '/').replaceAll('~0', '~'))
  const target = keys.reduce<Json | undefined>((part, key) => {
    return Array.isArray(part) ? part[Number(key)] : asObject(part)[key]
  }, root)
  return isJsonObject(target) ? target : undefined
}

/** One schema with the properties of all, each required if any requires it. The last has its way. */
export function allOf(schemas: readonly JsonObject[]): JsonObject {
  const properties = joinProperties(schemas, (versions) => Object.assign({}, ...versions))
  const required = distinct(schemas.flatMap((schema) => listOf(schema.required)))

  return {
    ...Object.assign({}, ...schemas),
    ...(Object.keys(properties).length > 0 && { properties }),
    ...(required.length > 0 && { required }),
  }
}

/** The properties of all. `join` is given the different versions of each. */
export function joinProperties(
  schemas: readonly JsonObject[],
  join: (versions: JsonObject[]) => JsonObject,
): JsonObject {
  const entries = schemas.flatMap(({ properties }) => Object.entries(asObject(properties)))
  const byKey = [...Map.groupBy(entries, ([key]) => key)]

  return Object.fromEntries(
    byKey.map(([key, same]) => [key, join(distinct(same.map(([, part]) => asObject(part))))]),
  )
}

export function anyOf(schemas: readonly JsonObject[]): JsonObject {
  const options = distinct(schemas)
  return options.length > 1 ? { anyOf: options } : (options[0] ?? {})
}

/** Adds to a description what a service would refuse as a keyword. */
export function withRemark(schema: JsonObject, remark: string): JsonObject {
  return { ...schema, description: [schema.description, remark].filter(Boolean).join(' ') }
}

export function listOf(value: Json | undefined): readonly Json[] {
  return Array.isArray(value) ? value : []
}

export function distinct<Value extends Json>(values: readonly Value[]): Value[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()]
}

function mapValues(
  object: JsonObject,
  change: (value: Json | undefined, key: string) => Json | undefined,
) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]))
}
