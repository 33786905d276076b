import { z } from 'zod'
import { InputError } from '../../common/errors.ts'
import { FORM_KEYWORD } from '../../common/form-hints.ts'
import { givenSchemas } from '../../common/given-schema.ts'
import { checkDepth, isJsonObject, type JsonObject } from '../../common/json.ts'
import { shortened } from '../../common/text/shorten.ts'

const LONGEST_QUOTE = 60
const MOST_PROBLEMS = 3

/** Parses the input of the tool or workflow `name` strictly: nothing is coerced or dropped. */
export function parseInput<Input>(name: string, schema: z.ZodType<Input>, input: unknown): Input {
  checkDepth(input, `${name}: the input`)

  const parsed = schema.safeParse(input, { reportInput: true })
  if (parsed.success) return parsed.data

  const problems = parsed.error.issues.slice(0, MOST_PROBLEMS).map((issue) => {
    return describeIssue(issue, schema)
  })
  throw new InputError(`${name}: ${problems.join('; ')}.`)
}

/** The JSON Schema that models and other programs are shown. The console's also has hints for forms. */
export function jsonSchemaOf(schema: z.ZodType, { hints = false } = {}): JsonObject {
  const given = givenSchemas.get(schema)
  if (given) return given

  const { $schema, ...generated } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override: ({ jsonSchema }) => {
      if (!hints) delete jsonSchema[FORM_KEYWORD]
    },
  })
  return generated as JsonObject
}

function describeIssue(issue: z.core.$ZodIssue, schema: z.ZodType): string {
  const path = issue.path.join('.')
  const subject = path || 'the input'

  const meant = issue.code === 'invalid_union' ? issueOfMeantMember(issue.errors) : undefined
  if (meant) return describeIssue({ ...meant, path: [...issue.path, ...meant.path] }, schema)

  if (issue.code === 'unrecognized_keys') {
    const unknown = issue.keys.map(quote).join(', ')
    const { properties } = path ? {} : jsonSchemaOf(schema)
    const known = isJsonObject(properties) ? Object.keys(properties) : []
    const hint = known.length > 0 ? ` (it takes ${known.join(', ')})` : ''
    return `${subject} has no key ${unknown}${hint}`
  }
  if (issue.code === 'custom') return path ? `${path} ${issue.message}` : issue.message
  if (issue.input === undefined) return `${subject} is missing`
  return `${subject} can't be ${quote(issue.input)}: ${expectationOf(issue)}`
}

/** Where only one member of a union is of the value's type, that is the one that was meant. */
function issueOfMeantMember(members: readonly z.core.$ZodIssue[][]): z.core.$ZodIssue | undefined {
  const isOtherType = ({ code, path }: z.core.$ZodIssue) => {
    return path.length === 0 && (code === 'invalid_type' || code === 'invalid_value')
  }
  const [meant, other] = members.filter((issues) => !issues.some(isOtherType))
  return other ? undefined : meant?.[0]
}

function expectationOf(issue: z.core.$ZodIssue): string {
  if (issue.code === 'invalid_type') return `expected ${issue.expected}`
  return issue.message.replace(/^(Invalid \w+|Too \w+): /, '')
}

function quote(value: unknown): string {
  if (typeof value === 'function') return 'a function'

  const text = typeof value === 'number' ? String(value) : JSON.stringify(value)
  return shortened(text, LONGEST_QUOTE)
}
