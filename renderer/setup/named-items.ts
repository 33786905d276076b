/** A driver's `parameters: { z: { ... } }` is filled in as a list, of which each item has a name. */
import { isJsonObject, type Json, type JsonObject } from '../../common/json.ts'
import { propertiesOf } from './options-schema.ts'

/** No option of a driver is spelt so. */
const NAME = 'Name'

export function namedItems(schema: JsonObject) {
  const lists = mapValues(propertiesOf(schema), listFor)
  const convert = (options: JsonObject, how: (value: Json, key: string) => Json) =>
    mapValues(options, (value, key) => (lists[key] ? how(value, key) : value))

  return {
    schema: {
      ...schema,
      properties: mapValues(propertiesOf(schema), (it, key) => lists[key] ?? it),
    },
    toForm: (options: JsonObject) => convert(options, toList),
    fromForm: (options: JsonObject) => convert(options, toRecord),
  }
}

/** Null unless the schema is that of a record of objects. */
function listFor(schema: Json): JsonObject | null {
  const items = isJsonObject(schema) && withName(schema.additionalProperties)
  return items ? { type: 'array', description: schema.description ?? '', items } : null
}

function withName(schema: Json | undefined): JsonObject | null {
  if (!isJsonObject(schema)) return null

  if (Array.isArray(schema.anyOf)) {
    const anyOf = schema.anyOf.map(withName)
    return anyOf.includes(null) ? null : { anyOf }
  }
  if (!schema.properties) return null

  const required = [NAME, schema.required ?? []].flat()
  return {
    ...schema,
    required,
    properties: { [NAME]: { type: 'string' }, ...propertiesOf(schema) },
  }
}

function toList(record: Json): Json {
  return Object.entries(record ?? {}).map(([name, item]) => ({ [NAME]: name, ...item }))
}

function toRecord(list: Json, key: string): Json {
  const items = [list].flat().filter(isJsonObject)
  const record = Object.fromEntries(items.map(({ [NAME]: name, ...item }) => [name, item]))

  if (Object.keys(record).length === items.length) return record
  throw new Error(`Two of the ${key} have the same name.`)
}

function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  const entries = Object.entries(object)
  return Object.fromEntries(entries.map(([key, value]) => [key, change(value ?? null, key)]))
}
