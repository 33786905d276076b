/** Placeholders, such as `{plan}` and `{focus.value}`. What they bring in is never looked at again. */
import { InputError } from '../../../common/errors.ts'
import { asText, isJsonObject, type Json, type JsonObject, valueAt } from '../../../common/json.ts'
import type { Path } from '../../../common/yaml/yaml-source.ts'

const REFERENCE = String.raw`\p{L}[\p{L}\p{M}\p{N}_.-]*`
const PLACEHOLDER = new RegExp(String.raw`\{(\{${REFERENCE}\})\}|\{ *(${REFERENCE}) *\}`, 'gu')
const ALONE = new RegExp(String.raw`^\{ *(${REFERENCE}) *\}$`, 'u')

/** `reference` is what stands between the braces, and `path` is where. */
export type Placeholder = { readonly reference: string; readonly path: Path }

export function placeholdersIn(template: Json | undefined, path: Path = []): Placeholder[] {
  if (typeof template === 'string') {
    const matches = [...template.matchAll(PLACEHOLDER)]
    return matches.flatMap(([, , reference]) => (reference ? { reference, path } : []))
  }

  const members = Array.isArray(template) ? [...template.entries()] : entriesOf(template)
  return members.flatMap(([key, member]) => placeholdersIn(member, [...path, key]))
}

/** The task, or `input`, that a reference begins with. */
export function sourceOf(reference: string): string {
  return reference.split('.')[0] ?? ''
}

/** A task that hasn't run leaves nothing. */
export function fillText(template: string, values: JsonObject): string {
  return template.replace(PLACEHOLDER, (_, literal: string | undefined, reference: string) => {
    if (literal) return literal
    return Object.hasOwn(values, sourceOf(reference)) ? asText(lookUp(reference, values)) : ''
  })
}

/** A placeholder that stands alone keeps its value's type. */
export function fill(template: Json, values: JsonObject): Json {
  return mapLeaves(template, (leaf) => {
    if (typeof leaf !== 'string') return leaf

    const [, reference] = ALONE.exec(leaf) ?? []
    return reference ? lookUp(reference, values) : fillText(leaf, values)
  })
}

/** To YAML, `x: {find.x}` without quotes is a mapping with one key and no value. */
export function withQuotes(template: Json): Json {
  return mapLeaves(template, (leaf) => unquotedIn(leaf) ?? leaf)
}

function lookUp(reference: string, values: JsonObject): Json {
  const value = valueAt(values, reference)
  if (value !== undefined) return value

  const source = sourceOf(reference)
  const whole = valueAt(values, source)
  const keys = entriesOf(whole).map(([key]) => key)
  const why =
    whole === undefined ? 'has not run' : `has ${keys.length > 0 ? keys.join(', ') : 'no parts'}`
  throw new InputError(`{${reference}} has no value: ${source} ${why}.`)
}

function unquotedIn(value: Json): string | undefined {
  const [only, ...others] = entriesOf(value)
  const text = only?.[1] === null && others.length === 0 ? `{${only[0]}}` : ''
  return ALONE.test(text) ? text : undefined
}

function mapLeaves(value: Json, change: (leaf: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change))
  if (!isJsonObject(value) || unquotedIn(value)) return change(value)

  const members = entriesOf(value).map(([key, member]) => [key, mapLeaves(member ?? null, change)])
  return Object.fromEntries(members)
}

function entriesOf(value: Json | undefined): [string, Json | undefined][] {
  return isJsonObject(value) ? Object.entries(value) : []
}
