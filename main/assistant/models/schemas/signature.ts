import { asObject, isJsonObject, type Json, type JsonObject } from '../../../../common/json.ts'
import { portableSchema } from './portable.ts'

const BOUNDS = { minimum: '>=', exclusiveMinimum: '>', maximum: '<=', exclusiveMaximum: '<' }

/** A tool's input written like a TypeScript type, which takes half the room of its JSON Schema. */
export function signatureOf(schema: JsonObject): string {
  const { $defs, definitions, ...own } = portableSchema(schema)
  const parts = Object.entries({ ...asObject(definitions), ...asObject($defs) })
  const named = parts.map(([name, definition]) => `${name} = ${typeOf(definition)}`)
  return [typeOf(own), ...named].join('\n')
}

function typeOf(schema: Json | undefined): string {
  if (!isJsonObject(schema)) return 'any'

  const bounds = Object.entries(BOUNDS)
    .filter(([keyword]) => keyword in schema)
    .map(([keyword, sign]) => `${sign} ${schema[keyword]}`)
  const byDefault = 'default' in schema && `= ${JSON.stringify(schema.default)}`
  const remark = schema.description && `/* ${schema.description} */`
  return [shapeOf(schema), ...bounds, byDefault, remark].filter(Boolean).join(' ')
}

function shapeOf(schema: JsonObject): string {
  const { $ref, type = 'any', prefixItems, enum: choices } = schema
  const options = schema.anyOf ?? schema.oneOf

  if (typeof $ref === 'string') return $ref.slice($ref.lastIndexOf('/') + 1)
  if ('const' in schema) return JSON.stringify(schema.const)
  if (Array.isArray(choices)) return choices.map((choice) => JSON.stringify(choice)).join(' | ')
  if (Array.isArray(options)) return unionOf(options.map(typeOf))
  if (Array.isArray(schema.allOf)) return schema.allOf.map(typeOf).join(' & ')
  if (Array.isArray(prefixItems)) return `[${prefixItems.map(typeOf).join(', ')}]`
  if (type === 'array') return `Array<${typeOf(schema.items)}>`
  if (type === 'object') return `{ ${membersOf(schema).join(', ')} }`
  return Array.isArray(type) ? type.join(' | ') : String(type)
}

/** "One or a list" is common, and would say everything twice. */
function unionOf(types: readonly string[]): string {
  const [one, other] = types
  const isOneOrList = types.length === 2 && other === `Array<${one}>`
  return isOneOrList ? `${one} | a list of these` : types.join(' | ')
}

function membersOf({ properties, required, additionalProperties }: JsonObject): string[] {
  const members = Object.entries(asObject(properties)).map(([key, value]) => {
    const isRequired = Array.isArray(required) && required.includes(key)
    return `${key}${isRequired ? '' : '?'}: ${typeOf(value)}`
  })
  return additionalProperties ? [...members, `[name]: ${typeOf(additionalProperties)}`] : members
}
