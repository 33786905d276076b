import type { z } from 'zod'
import { messageOf } from '../errors.ts'
import { isJsonObject } from '../json.ts'
import { firstProblem, leavesOf, nameOf, wordIssue } from './problems.ts'
import { expandValue, expandVariables } from './variables.ts'
import type { Path, Source } from './yaml-source.ts'

/**
 * The part of the file at `path`, less the key `except`, with variables expanded and checked against
 * a schema. Where text is expected, what looks like a number is taken as typed: `apiKey: 007`.
 */
export function validate<T>(source: Source, path: Path, schema: z.ZodType<T>, except?: string): T {
  const entries = Object.entries(valueAt(source.written, path) ?? {})
  const written = Object.fromEntries(entries.filter(([key]) => key !== except))
  return check(written, path, source, schema, { text: expandVariables, value: expandValue })
}

/** The same for the whole of a file of another program's, in which `${NAME}` is only text. */
export function validateAsWritten<T>(source: Source, schema: z.ZodType<T>): T {
  const asItIs = (text: string) => text
  return check(source.written, [], source, schema, { text: asItIs, value: asItIs })
}

/** What becomes of a value where text is expected, and of any other that is written as text. */
type Expansion = { text(written: string): unknown; value(written: string): unknown }

function check<T>(
  written: unknown,
  path: Path,
  source: Source,
  schema: z.ZodType<T>,
  by: Expansion,
): T {
  const attempt = (asText: ReadonlySet<string>) =>
    schema.safeParse(expand(written, path, { source, asText, by }), { error: wordIssue })

  const first = attempt(new Set())
  if (first.success) return first.data

  const wantText = leavesOf(first.error.issues)
    .filter((issue) => issue.code === 'invalid_type' && issue.expected === 'string')
    .map((issue) => nameOf([...path, ...issue.path]))
  const second = attempt(new Set(wantText))
  if (second.success) return second.data

  const problem = firstProblem(second.error.issues)
  const place = [...path, ...problem.path]
  throw source.errorAt(place, `${nameOf(place)}: ${problem.message}`)
}

function expand(
  value: unknown,
  path: Path,
  how: { source: Source; asText: ReadonlySet<string>; by: Expansion },
): unknown {
  const { source, asText, by } = how
  const within = (key: PropertyKey, item: unknown) => expand(item, [...path, key], how)

  if (value === null) return null
  if (Array.isArray(value)) return value.map((item, index) => within(index, item))
  if (isJsonObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, within(key, item)]))
  }

  try {
    if (asText.has(nameOf(path))) return by.text(source.textAt(path) ?? String(value))
    return typeof value === 'string' ? by.value(value) : value
  } catch (error) {
    throw source.errorAt(path, `${nameOf(path)}: ${messageOf(error)}`)
  }
}

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, key) => (isJsonObject(value) ? value[String(key)] : undefined), root)
}
