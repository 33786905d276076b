import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../../../common/errors.ts'
import { isJsonObject, type Json, type JsonObject } from '../../../common/json.ts'
import { parseSource } from '../../../common/yaml/yaml-source.ts'
import { deleteIn, type Key, setIn } from './splice.ts'

const BOM = '\ufeff'

const BY_HAND =
  "This part of the lab file can't be changed from here, as when an anchor (&name) shares it with " +
  'another part. Change it in an editor, and then reload the lab file. Nothing was written.'

/** What a lab file's text says, with `${NAME}` unexpanded. */
export function contentOf(text: string, file: string): JsonObject {
  return parseSource(text.replace(BOM, ''), file).written
}

/** The text of a file that says `wanted`. Whatever already says so is left exactly as it is. */
export function rewrite(text: string, file: string, wanted: JsonObject): string {
  const mark = text.startsWith(BOM) ? BOM : ''
  const content = contentOf(text, file)

  try {
    const rewritten = change(text.slice(mark.length), [], content, wanted)
    if (isDeepStrictEqual(contentOf(rewritten, file), wanted)) return mark + rewritten
  } catch (cause) {
    throw new InputError(BY_HAND, { cause })
  }
  throw new InputError(BY_HAND)
}

function change(text: string, path: Key[], before: Json | undefined, after: Json | undefined) {
  if (isDeepStrictEqual(before, after)) return text
  if (after === undefined) return deleteIn(text, path)

  if (isFilled(before) && isFilled(after)) {
    if (isJsonObject(before) && isJsonObject(after)) return changeMap(text, path, before, after)
    if (Array.isArray(before) && Array.isArray(after)) return changeList(text, path, before, after)
  }
  return setIn(text, path, after)
}

/** New keys come first, so that the map is never empty on the way. */
function changeMap(text: string, path: Key[], before: JsonObject, after: JsonObject): string {
  const keys = new Set([...Object.keys(after), ...Object.keys(before)])
  return [...keys].reduce((soFar, key) => {
    return change(soFar, [...path, key], before[key], after[key])
  }, text)
}

/** An item that was removed takes its own lines with it, and not those of the last. */
function changeList(text: string, path: Key[], before: Json[], after: Json[]): string {
  if (before.length > after.length) {
    const gone = before.findIndex((item, index) => !isDeepStrictEqual(item, after[index]))
    return changeList(deleteIn(text, [...path, gone]), path, before.toSpliced(gone, 1), after)
  }

  return after.reduce<string>((soFar, item, index) => {
    return change(soFar, [...path, index], before[index], item)
  }, text)
}

function isFilled(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0
}
