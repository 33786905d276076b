import { asObject, type JsonObject } from '../../../../common/json.ts'
import { allOf, anyOf, inliner, joinProperties, listOf, withRemark } from './parts.ts'

const UNIONS = { anyOf: 'at least one', oneOf: 'exactly one' }

/**
 * A schema that is a plain object at its top, where Anthropic and OpenAI refuse a union or any
 * other condition. It has the properties of every alternative, and says which go together.
 */
export function asOneObject(root: JsonObject): JsonObject {
  const inline = inliner(root)
  const flat = (part: JsonObject) => inline(part, join)

  function join(part: JsonObject): JsonObject {
    const members = (keyword: string) => listOf(part[keyword]).map(asObject).map(flat)
    const unions = Object.entries(UNIONS).map(([keyword, count]) => union(members(keyword), count))
    const { properties, required, description } = part

    const all = [...members('allOf'), ...unions, { properties, required, description }]
    const remarks = all.toReversed().flatMap((each) => each.description ?? [])
    return { ...allOf(all), description: remarks.join(' ') || undefined }
  }

  const { $defs, definitions, additionalProperties, patternProperties, minProperties } = root
  const { description, properties = {}, required } = flat(root)
  const others = { additionalProperties, patternProperties, minProperties, $defs, definitions }
  const entries = Object.entries({ type: 'object', description, properties, required, ...others })
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
}

function union(options: readonly JsonObject[], count: string): JsonObject {
  const [first] = options
  if (!first || options.length === 1) return first ?? {}

  const isAlwaysRequired = (key: unknown) =>
    options.every(({ required }) => listOf(required).some((each) => each === key))
  const joined = {
    properties: joinProperties(options, anyOf),
    required: listOf(first.required).filter(isAlwaysRequired),
  }
  return withRemark(joined, `Give ${count} of: ${options.map(outline).join('; ')}.`)
}

/** Such as `{ mode: "by", dx, dy? }`. */
function outline({ properties, required, description }: JsonObject): string {
  const needed = listOf(required).map(String)
  const keys = new Set([...Object.keys(asObject(properties)), ...needed])

  const members = [...keys].map((key) => {
    const { const: constant, enum: choices } = asObject(asObject(properties)[key])
    const values = constant === undefined ? listOf(choices) : [constant]
    const told = values.map((value) => JSON.stringify(value)).join(' | ')
    return `${key}${needed.includes(key) ? '' : '?'}${told && `: ${told}`}`
  })
  return `{ ${members.join(', ')} }${description ? ` (${description})` : ''}`
}
