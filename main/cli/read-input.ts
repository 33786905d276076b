import type { JsonObject } from '../../common/json.ts'
import { readText } from '../../common/yaml/read-text.ts'
import { parseTypedInput } from '../../common/yaml/typed-input.ts'
import { resolvePath } from '../lab/locations.ts'
import { MAX_REQUEST_BYTES } from '../server/limits.ts'

/** The value of `--input`: JSON or YAML text, or `@file`. */
export async function readInput(argument = '{}'): Promise<JsonObject> {
  if (!argument.startsWith('@')) return parseTypedInput(argument, '--input')

  const file = resolvePath(argument.slice(1))
  return parseTypedInput(await readText(file, MAX_REQUEST_BYTES), file)
}
