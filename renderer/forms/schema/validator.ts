/** The form library's own validator compiles schemas with `eval`, which the page forbids. */
import { type Schema as Checked, type OutputUnit, Validator } from '@cfworker/json-schema'
import { type RJSFValidationError, toErrorSchema, type ValidatorType } from '@rjsf/utils'
import { type Json, valueAt } from '../../../common/json.ts'
import { counted } from '../../../common/text/counted.ts'
import { asSchema, type Draft, inputOf, kindOf, labelOf, membersOf, type Schema } from './shape.ts'

/** Keywords whose error only says that a part has one. */
const RELAYS = ['properties', 'additionalProperties', 'items', 'prefixItems', 'anyOf', 'false']

/** The engine has its own words for these, such as "Name a parameter in full", and a schema has none. */
const LEFT_TO_ENGINE = ['pattern', 'format']

const BOUNDS: Readonly<Record<string, string>> = {
  minimum: 'at least',
  maximum: 'at most',
  exclusiveMinimum: 'above',
  exclusiveMaximum: 'below',
}

const COUNTS: Readonly<Record<string, readonly [string, string]>> = {
  minLength: ['at least', 'character'],
  maxLength: ['at most', 'character'],
  minItems: ['at least', 'item'],
  maxItems: ['at most', 'item'],
}

const ITEMS_SAMPLED = 10

export const validator: ValidatorType = {
  validateFormData(draft, schema) {
    const errors = mistakesIn(schema, draft)
    return { errors, errorSchema: toErrorSchema(errors) }
  },
  // It asks at each key which member of a union a value is, and a list may have thousands of items.
  isValid(schema, draft) {
    const sample = Array.isArray(draft) ? draft.slice(0, ITEMS_SAMPLED) : draft
    return check(schema, inputOf(schema, sample) ?? null).length === 0
  },
  rawValidation: () => ({}),
}

export function mistakesIn(schema: Schema, draft: Draft): RJSFValidationError[] {
  const input = inputOf(schema, draft) ?? {}
  const errors = check(schema, input)
  const strays = errors.flatMap((error) => otherMembers(error, errors))

  const mistakes = errors
    .filter(({ keyword }) => !RELAYS.includes(keyword) && !LEFT_TO_ENGINE.includes(keyword))
    .filter(({ keywordLocation }) => !strays.some((member) => keywordLocation.startsWith(member)))
    .map((error) => describe(error, schema, input))
  return [...new Map(mistakes.map((mistake) => [mistake.property, mistake])).values()]
}

function check(schema: Schema, input: Json): OutputUnit[] {
  const copy = structuredClone(schema) as Checked
  return new Validator(copy, '2020-12', false).validate(input).errors
}

/** The members of a union that the value isn't even shaped like, and whose errors are noise. */
function otherMembers(union: OutputUnit, errors: readonly OutputUnit[]): string[] {
  if (union.keyword !== 'anyOf') return []

  return errors
    .filter(({ keyword }) => ['type', 'const', 'enum', 'additionalProperties'].includes(keyword))
    .filter(({ instanceLocation }) => instanceLocation === union.instanceLocation)
    .filter(({ keywordLocation }) => keywordLocation.startsWith(union.keywordLocation))
    .map(({ keywordLocation }) => keywordLocation.replace(/[^/]+$/, ''))
}

function describe(unit: OutputUnit, schema: Schema, input: Json): RJSFValidationError {
  const { keyword, error, instanceLocation } = unit
  const path = decodeURI(instanceLocation).split('/').slice(1)
  if (keyword === 'required') path.push(/"(.*)"/.exec(error)?.[1] ?? '')

  const isBlank = keyword === 'required' || valueAt(input, path.join('.')) === null
  const message = isBlank ? 'Fill this in.' : wordingOf(unit, schema)
  const property = path.join('.')
  return { name: keyword, property, message, stack: `${placeOf(path, schema)}: ${message}` }
}

/** As the form labels it: "Axes 1 › Points". */
function placeOf([key, ...rest]: readonly string[], schema: Schema, before = ''): string {
  if (key === undefined) return before

  const shapes = [schema, ...membersOf(schema)]
  const list = shapes.find(({ type }) => type === 'array')
  if (list && /^\d+$/.test(key)) {
    const item = kindOf(list) === 'range' ? ['from', 'to'][Number(key)] : Number(key) + 1
    return placeOf(rest, asSchema(list.items), `${before} ${item}`)
  }

  const property = shapes.map(({ properties }) => properties?.[key]).find(Boolean)
  const label = property ? labelOf(key, asSchema(property)) : key
  return placeOf(rest, asSchema(property), before ? `${before} › ${label}` : label)
}

function wordingOf({ keyword, keywordLocation, error }: OutputUnit, schema: Schema): string {
  const steps = decodeURI(keywordLocation).split('/').slice(1)
  const rule = steps.reduce<unknown>((part, step) => Reflect.get(Object(part), step), schema)
  const [bound, noun] = COUNTS[keyword] ?? []

  if (keyword in BOUNDS) return `It must be ${BOUNDS[keyword]} ${rule}.`
  if (bound && noun) return `It takes ${bound} ${counted(Number(rule), noun)}.`
  if (keyword === 'multipleOf') return `It must be a multiple of ${rule}.`
  if (keyword === 'enum') return `Choose one of ${[rule].flat().join(', ')}.`
  if (error.includes('Expected "integer"')) return 'It must be a whole number.'
  if (error.includes('type "null"')) return 'Fill this in.'
  return error.replace(/^Instance type/, 'Its type').replace(/^Instance/, 'It')
}
