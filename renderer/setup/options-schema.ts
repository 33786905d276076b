import { FORM_KEYWORD } from '../../common/form-hints.ts'
import { asObject, isJsonObject, type Json, type JsonObject } from '../../common/json.ts'

/** A variable, or the mask of a secret, which may stand where a number or an address belongs. */
const STAND_IN = /\$\{|•/

/** A driver's schema, widened so that a form takes back what the lab file already says. */
export function accepting(schema: JsonObject, written: JsonObject): JsonObject {
  return withProperties(schema, (key, property) => {
    const value = written[key]
    const isUnquoted = typeof value === 'number' && property.type === 'string'
    if (!isUnquoted && !STAND_IN.test(JSON.stringify(value ?? null))) return property

    const { description } = property
    return typeof value === 'object' ? { description } : { description, type: typeof value }
  })
}

/** Shows these options at once, rather than among those that are folded away. */
export function withUpFront(schema: JsonObject, keys: readonly string[]): JsonObject {
  return withProperties(schema, (key, property) => {
    return keys.includes(key) ? { ...property, [FORM_KEYWORD]: { upFront: true } } : property
  })
}

export function without(schema: JsonObject, key: string): JsonObject {
  const { [key]: _, ...properties } = propertiesOf(schema)
  return { ...schema, properties }
}

export function propertiesOf({ properties }: JsonObject): JsonObject {
  return asObject(properties)
}

function withProperties(schema: JsonObject, change: (key: string, property: JsonObject) => Json) {
  const changed = Object.entries(propertiesOf(schema)).map(([key, property]) => {
    return [key, isJsonObject(property) ? change(key, property) : property]
  })
  return { ...schema, properties: Object.fromEntries(changed) }
}
