/** Reading a JSON Schema: what kind of control it calls for, and what it is made of. */
import { ADDITIONAL_PROPERTY_FLAG, findSchemaDefinition, type RJSFSchema } from '@rjsf/utils'
import { FORM_KEYWORD, type FormHint } from '../../../common/form-hints.ts'
import { isJsonObject, type Json } from '../../../common/json.ts'

export type Schema = RJSFSchema

/** An input while it is being filled in. */
export type Draft = Json | undefined

export type Kind =
  | 'image'
  | 'name'
  | 'places'
  | 'choice'
  | 'union'
  | 'number'
  | 'text'
  | 'path'
  | 'switch'
  | 'range'
  | 'list'
  | 'record'
  | 'group'
  | 'json'
  | NonNullable<FormHint['control']>

export function hintOf(schema: Schema): FormHint {
  return schema[FORM_KEYWORD] ?? {}
}

/** Which of its object's `either` a property is, or goes with. Undefined if it is always offered. */
export function alternativeOf(group: Schema, key: string): string | undefined {
  const { goesWith } = hintOf(asSchema(group.properties?.[key]))
  return hintOf(group).either?.includes(key) ? key : goesWith
}

export function kindOf(schema: Schema): Kind {
  const { names, path, control } = hintOf(schema)
  if (control) return control
  if (path) return 'path'
  if (schema.type === 'object') return kindOfObject(schema)
  if (schema.type === 'array') return kindOfArray(schema)
  if (names) return names === 'image' || names === 'frame' ? 'image' : 'name'
  if (schema.enum || 'const' in schema) return 'choice'
  if (membersOf(schema).length > 0) return 'union'
  if (schema.type === 'number' || schema.type === 'integer') return 'number'
  if (schema.type === 'boolean') return 'switch'
  return schema.type === 'string' ? 'text' : 'json'
}

function kindOfObject(schema: Schema): Kind {
  if (hintOf(schema).names) return 'record'

  // The form library lists whatever an open object holds among its properties, with a flag.
  const { properties, additionalProperties: isOpen = !properties } = schema
  const isListed = propertiesOf(schema).some(([, part]) => !(ADDITIONAL_PROPERTY_FLAG in part))
  return isListed || !isOpen ? 'group' : 'json'
}

function kindOfArray({ prefixItems, items }: Schema): Kind {
  if (hintOf(asSchema(items)).names === 'position') return 'places'

  const isPair = Array.isArray(prefixItems) && prefixItems.length === 2
  if (isPair && prefixItems.every(({ type }) => type === 'number')) return 'range'
  return isJsonObject(items) && !prefixItems ? 'list' : 'json'
}

export function propertiesOf({ properties = {} }: Schema): [string, Schema][] {
  return Object.entries(properties).map(([key, property]) => [key, asSchema(property)])
}

export function membersOf({ anyOf, oneOf }: Schema): Schema[] {
  return (anyOf ?? oneOf ?? []).map(asSchema)
}

export function asSchema(given: unknown): Schema {
  return isJsonObject(given) ? (given as Schema) : {}
}

/**
 * Writes references out, and takes "this or null" for "this", as Python's servers mean it. A part
 * that contains itself is left to be typed as JSON.
 */
export function simplify(given: Schema, root = given, within: readonly string[] = []): Schema {
  const { $ref, $defs, definitions, ...schema } = given
  if ($ref) {
    if (within.includes($ref) || !$ref.startsWith('#')) return schema
    return simplify({ ...findSchemaDefinition($ref, root), ...schema }, root, [...within, $ref])
  }

  const inner = (part: unknown) => simplify(asSchema(part), root, within)
  const { anyOf, oneOf, allOf, ...rest } = schema
  const members = (allOf?.length === 1 ? allOf.map(asSchema) : membersOf(schema)).filter(
    ({ type }) => type !== 'null',
  )
  if (members.length === 1) return inner({ ...members[0], ...rest })

  const { type, properties, items, additionalProperties: values } = rest
  const types = [type ?? []].flat().filter((each) => each !== 'null')
  return {
    ...rest,
    ...(types.length === 1 && { type: types[0] }),
    ...(members.length > 1 && { anyOf: members.map(inner) }),
    ...(isJsonObject(items) && { items: inner(items) }),
    ...(isJsonObject(values) && { additionalProperties: inner(values) }),
    ...(properties && {
      properties: Object.fromEntries(propertiesOf(rest).map(([key, part]) => [key, inner(part)])),
    }),
  }
}

/** Whether a draft, which may be unfinished, has the shape of this member of a union. */
export function hasShape(member: Schema, draft: Draft): boolean {
  if (member.enum || 'const' in member) return choicesOf(member).includes(draft ?? null)
  if (membersOf(member).length > 0) return membersOf(member).some((it) => hasShape(it, draft))
  if (Array.isArray(draft)) return member.type === 'array'
  if (!isJsonObject(draft)) return typeof draft === String(member.type).replace('integer', 'number')

  const properties = new Map(propertiesOf(member))
  const fits = ([key, value]: [string, Draft]) => {
    const property = properties.get(key)
    return property && (!('const' in property) || property.const === value)
  }
  return member.type === 'object' && (!member.properties || Object.entries(draft).every(fits))
}

export function choicesOf(schema: Schema): Json[] {
  return (schema.enum ?? [schema.const]) as Json[]
}

/** What is sent for a draft: without blanks, or optional groups and lists that hold nothing. */
export function inputOf(schema: Schema, draft: Draft): Draft {
  const member = membersOf(schema).find((each) => hasShape(each, draft))
  if (member) return inputOf(member, draft)
  if (Array.isArray(draft)) {
    return draft.map((item) => inputOf(asSchema(schema.items), item) ?? null)
  }
  if (!isJsonObject(draft)) return draft

  const entries = Object.entries(draft).flatMap(([key, value]) => {
    const property = asSchema(schema.properties?.[key])
    const input = inputOf(property, value)
    const isUnused = !schema.required?.includes(key) && isHollow(property, input)
    return input === undefined || isUnused ? [] : [[key, input]]
  })
  return Object.fromEntries(entries)
}

/** A frame's number means another frame in another experiment. */
export function withoutFrames(schema: Schema, input: Draft): Draft {
  if (kindOf(schema) === 'image') return typeof input === 'number' ? undefined : input

  const member = membersOf(schema).find((each) => hasShape(each, input))
  if (member) return withoutFrames(member, input)
  if (Array.isArray(input))
    return input.map((item) => withoutFrames(asSchema(schema.items), item) ?? null)
  if (!isJsonObject(input)) return input

  const entries = Object.entries(input).map(([key, value]) => {
    return [key, withoutFrames(asSchema(schema.properties?.[key]), value)]
  })
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
}

function isHollow(schema: Schema, input: Draft): boolean {
  const isContainer = ['group', 'list', 'record'].includes(kindOf(schema))
  const emptyMatters = schema.required?.length || Object.keys(schema.default ?? {}).length > 0
  return isContainer && !emptyMatters && Object.keys(input ?? {}).length === 0
}

/** "returnToStart" and "scan_step" read "Return to start" and "Scan step". "x" stays as it is. */
export function labelOf(key: string, schema: Schema): string {
  const words = key.replace(/([a-z])([A-Z])(?=[a-z])/g, (_, a, b) => `${a} ${b.toLowerCase()}`)
  const sentence = words.replaceAll('_', ' ').replace(/^[a-z](?=.)/, (first) => first.toUpperCase())
  return hintOf(schema).label ?? sentence
}
