/** The input of a tool or a workflow, as it is typed after `--input`, `/call` or `/run`. */
import { isJsonObject, type JsonObject } from '../json.ts'
import { type Path, parseSource } from './yaml-source.ts'

/** `name` says in an error where the text came from. `${NAME}` stays as it is. */
export function parseTypedInput(text: string, name: string): JsonObject {
  const source = parseSource(text, name, { noun: 'valid input', key: 'z' })

  for (const path of nullsIn(source.written, [])) {
    const isSpeltOut = source.textAt(path) !== undefined
    if (!isSpeltOut) throw source.errorAt(path, whyNoValue(String(path.at(-1))))
  }
  return source.written
}

function* nullsIn(value: unknown, path: Path): Generator<Path> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* nullsIn(item, [...path, index])
  } else if (isJsonObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      if (item === null) yield [...path, key]
      else yield* nullsIn(item, [...path, key])
    }
  }
}

/** Inside { }, YAML makes a key with no value of whatever follows a stray comma or lacks a space. */
function whyNoValue(key: string): string {
  if (/^\d/.test(key)) return `"${key}" follows a comma. Write decimals with a point: 1.5, not 1,5.`
  if (/^[\w.-]+:/.test(key)) return `"${key}" needs a space after its colon.`
  return `"${key}" has no value. If it is part of a text with a comma, put that text in quotes.`
}
