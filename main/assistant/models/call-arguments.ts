import { isJsonObject } from '../../../common/json.ts'

export function isObjectText(text: string): boolean {
  try {
    return isJsonObject(JSON.parse(text))
  } catch {
    return false
  }
}

/** Servers parse the arguments of earlier calls, and reject the whole request if they can't. */
export function validArguments(text: string): string {
  return isObjectText(text) ? text : JSON.stringify({ malformed_arguments: text })
}
