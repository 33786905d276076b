/** The input of a tool or a workflow, as it is typed after `--input`, `/call` or `/run`. */
import { asObject, isJsonObject, type Json, type JsonObject } from '../json.ts'
import { type Path, parseSource, type Source } from './yaml-source.ts'

/** Whom an input is for, and the lab's parameters, which say where it holds a text. */
export type Recipient = {
  readonly name: string
  readonly lab: {
    readonly instruments: readonly {
      readonly parameters: readonly { readonly id: string; readonly kind: string }[]
    }[]
  }
}

/** `name` says in an error where the text came from. `${NAME}` stays as it is. */
export function parseTypedInput(text: string, name: string, recipient?: Recipient): JsonObject {
  const source = parseSource(text, name, { noun: 'valid input', key: 'z' })

  for (const path of nullsIn(source.written, [])) {
    const isSpeltOut = source.textAt(path) !== undefined
    if (!isSpeltOut) throw source.errorAt(path, whyNoValue(String(path.at(-1))))
  }
  return recipient ? withTextsAsTyped(source, recipient) : source.written
}

/** The value for a text parameter is what was typed, even if it looks like a number: `file: 007`. */
function withTextsAsTyped(source: Source, { name, lab }: Recipient): JsonObject {
  const parameters = lab.instruments.flatMap((instrument) => instrument.parameters)
  const texts = parameters.filter(({ kind }) => kind === 'text').map(({ id }) => id)

  function isText([first, ...rest]: Path): boolean {
    const isTarget = rest.length === 0 && name.endsWith('.set')
    return texts.includes(
      isTarget ? name.replace(/set$/, () => String(first)) : String(rest.at(-1)),
    )
  }

  function restored(value: Json | undefined, path: Path): Json {
    if (Array.isArray(value)) return value.map((item, index) => restored(item, [...path, index]))
    if (isJsonObject(value)) {
      const members = Object.entries(value).map(([key, item]) => [
        key,
        restored(item, [...path, key]),
      ])
      return Object.fromEntries(members)
    }

    const wasConverted = typeof value === 'number' || typeof value === 'boolean'
    return (wasConverted && isText(path) ? source.textAt(path) : undefined) ?? value ?? null
  }
  return asObject(restored(source.written, []))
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
