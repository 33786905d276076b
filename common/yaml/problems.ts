/** What is wrong with a YAML file, in words. No value is quoted, since it might be a secret. */
import { closest, distance } from 'fastest-levenshtein'
import { z } from 'zod'
import type { Path } from './yaml-source.ts'

type Issue = z.core.$ZodIssue

const KINDS: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'keys with values, as in "key: value"',
  record: 'keys with values, as in "key: value"',
}

/** An error map for zod. Where it gives nothing, zod's own words are used. */
export function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys':
      return unknownKey(issue.keys[0] ?? '', issue.inst)
    case 'invalid_type':
      return wrongKind(KINDS[issue.expected] ?? issue.expected, issue.input)
    case 'invalid_value':
      return `Expected ${issue.values.join(' or ')}.`
    case 'invalid_key':
      return issue.issues[0]?.message
    case 'invalid_format':
      return issue.format === 'url' ? 'Expected an address, with http:// or https://.' : undefined
    default:
      return undefined
  }
}

/** An unknown key comes first, because a misspelling also makes the right key seem missing. */
export function firstProblem(issues: readonly Issue[]): { path: Path; message: string } {
  const leaves = leavesOf(issues)
  const unknown = leaves.find((issue) => issue.code === 'unrecognized_keys')
  if (unknown) return { path: [...unknown.path, unknown.keys[0] ?? ''], message: unknown.message }

  const [deepest] = leaves.toSorted((a, b) => b.path.length - a.path.length)
  const { path = [], message = 'Invalid value' } = deepest ?? {}
  return { path, message: /[.?]$/.test(message) ? message : `${message}.` }
}

/** The issues, with that of a union replaced by those of its alternatives. */
export function leavesOf(issues: readonly Issue[]): Issue[] {
  return issues.flatMap((issue) => {
    if (issue.code !== 'invalid_union' || issue.errors.length === 0) return [issue]

    const alternatives = issue.errors.toSorted((a, b) => a.length - b.length)
    return leavesOf(alternatives.flat()).map((leaf) => ({
      ...leaf,
      path: [...issue.path, ...leaf.path],
    }))
  })
}

/** Names the nearest of the known words, and all of them if even that one is far off. */
export function suggest(word: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none to choose from.'

  const lowered = known.map((name) => name.toLowerCase())
  const nearest = closest(word.toLowerCase(), lowered)
  const question = `Did you mean "${known[lowered.indexOf(nearest)]}"?`
  const isNear = distance(word.toLowerCase(), nearest) <= Math.max(2, word.length / 3)
  return isNear || known.length === 1 ? question : `${question} Known here: ${known.join(', ')}.`
}

/** `models[0].baseUrl` */
export function nameOf(path: Path): string {
  const parts = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
  return parts.join('').slice(1)
}

function unknownKey(key: string, schema: unknown): string {
  // Inside { }, the decimal comma of `tolerance: 0,5` makes a key of the 5.
  if (/^\d+$/.test(key)) return 'Unknown key. Write decimals with a point: 1.5, not 1,5.'

  const known = schema instanceof z.ZodObject ? Object.keys(schema.shape) : []
  return `Unknown key. ${suggest(key, known)}`
}

function wrongKind(kind: string, input: unknown): string {
  if (input === undefined) return `This key is missing. It takes ${kind}.`
  if (input === null) return `This key has no value. It takes ${kind}.`
  if (!kind.endsWith('number')) return `Expected ${kind}.`

  if (typeof input === 'number' && !Number.isFinite(input)) return 'Expected a finite number.'
  return typeof input === 'string'
    ? `Expected ${kind}, written like -1500.25: no quotes, unit or comma.`
    : `Expected ${kind}.`
}
