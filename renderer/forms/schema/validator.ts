/** The form library's own validator compiles schemas with `eval`, which the page forbids. */
import { type Schema as Checked, type OutputUnit, Validator } from '@cfworker/json-schema'
import { type RJSFValidationError, toErrorSchema, type ValidatorType } from '@rjsf/utils'
import { type Json, valueAt } from '../../../common/json.ts'
import { type Draft, inputOf, type Schema } from './shape.ts'

/** Keywords whose error only says that a part has one. */
const RELAYS = ['properties', 'additionalProperties', 'items', 'prefixItems', 'anyOf', 'false']

const BOUNDS: Readonly<Record<string, string>> = {
  minimum: 'at least',
  maximum: 'at most',
  exclusiveMinimum: 'above',
  exclusiveMaximum: 'below',
}

export const validator: ValidatorType = {
  validateFormData(draft, schema) {
    const errors = mistakesIn(schema, draft)
    return { errors, errorSchema: toErrorSchema(errors) }
  },
  isValid: (schema, draft) => check(schema, inputOf(schema, draft) ?? null).length === 0,
  rawValidation: () => ({}),
}

export function mistakesIn(schema: Schema, draft: Draft): RJSFValidationError[] {
  const input = inputOf(schema, draft) ?? {}
  const errors = check(schema, input)
  const strays = errors.flatMap((error) => otherMembers(error, errors))

  const mistakes = errors
    .filter(({ keyword }) => !RELAYS.includes(keyword))
    .filter(({ keywordLocation }) => !strays.some((member) => keywordLocation.startsWith(member)))
    .map((error) => describe(error, input))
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

function describe(unit: OutputUnit, input: Json): RJSFValidationError {
  const { keyword, error, instanceLocation } = unit
  const path = decodeURI(instanceLocation).split('/').slice(1)
  if (keyword === 'required') path.push(/"(.*)"/.exec(error)?.[1] ?? '')

  const isBlank = keyword === 'required' || valueAt(input, path.join('.')) === null
  const message = isBlank ? 'Fill this in.' : wordingOf(unit)
  const property = path.map((key) => `[${JSON.stringify(key)}]`).join('')
  return { name: keyword, property, message, stack: `${path.join(' › ')}: ${message}` }
}

function wordingOf({ keyword, error }: OutputUnit): string {
  if (keyword in BOUNDS) return `It must be ${BOUNDS[keyword]} ${error.split(' ').at(-1)}`
  if (error.includes('Expected "integer"')) return 'It must be a whole number.'
  if (error.includes('type "null"')) return 'Fill this in.'
  return error.replace(/^Instance type/, 'Its type').replace(/^Instance/, 'It')
}
