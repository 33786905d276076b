/** The one rule for whether a setting is a secret by its name: a key, a variable, a header or a flag. */
import { asObject, isJsonObject, type Json } from './json.ts'

/** What stands in for a secret in Setup, and in the record of a lab. */
export const MASK = '••••••'

const CERTAIN =
  'key|token|secret|passw(?:or)?d|passphrase|passcode|pwd|credentials?|authorization|cookie'

/** How a secret's name may end. Only `isSecret` can say that it is one. */
export const SECRET_ENDING = `${CERTAIN}|pass|pin|auth`

const CERTAIN_ENDING = new RegExp(`(${CERTAIN})$`, 'i')

/** These match a name's words, as `wordsOf` spaces them. */
const PASS_OR_PIN = /\b(pass|pin)( code| number)?$/
const FILTER = /\b(low|high|band|long|short|all|by|single|double|multi) pass$/
const SECRET_WORD = /secret|passw|passphrase|credential|cookie|token(?!i)|keys?\b|auth\b| pass\b/
const ABOUT_A_SECRET = /\b(file|path|dir|folder|name|type|mode|method|column|field)$/

/** As in `13`, `D13`, `GPIO17`, `P9_12`, `LED_BUILTIN`, `Dev1/port0/line3`, or a command's `{pin}`. */
const HARDWARE_PIN =
  /^(\d{1,2}|([a-z]{1,3}|gpio|board)[_ ]?\d{1,3}([._]\d{1,2})?|led_builtin|\w+\/(port|pfi|a[io])\d[\w/:]*|\{\w+\})$/i

/** A word of some length, where `contextTokens: 8000` or `auth: none` is a mere setting. */
const LIKE_A_KEY = /^(?!\d+$).{6,}/s

export function isSecret(name: string, value: Json | undefined): boolean {
  if (CERTAIN_ENDING.test(name)) return true
  // A dotted name is a parameter's or a tool's, as under `limits`.
  if (name.includes('.')) return false
  if (Array.isArray(value)) return value.some((item) => isSecret(name, item))
  if (typeof value !== 'string' && typeof value !== 'number') return false

  const words = wordsOf(name)
  if (PASS_OR_PIN.test(words)) return !FILTER.test(words) && isCode(words, String(value))
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words) && LIKE_A_KEY.test(String(value))
}

/** The texts of all the secrets within a value, going by their names. */
export function secretsNamedIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(secretsNamedIn)
  return Object.entries(asObject(value)).flatMap(([key, item]) => {
    return isSecret(key, item) ? textsIn(item) : secretsNamedIn(item)
  })
}

export function textsIn(value: Json | undefined): string[] {
  if (Array.isArray(value) || isJsonObject(value)) return Object.values(value).flatMap(textsIn)
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : []
}

/** Neither the second pass of a scan, nor a pin of a board. */
function isCode(words: string, value: string): boolean {
  return !(words.includes('pin') ? HARDWARE_PIN : /^(\d{1,2}|\{\w+\})$/).test(value)
}

/** `dbPass`, `DB_PASS_2` and `--db-pass` are all "db pass". */
function wordsOf(name: string): string {
  const spaced = name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase()
  return spaced.replace(/[^a-z]+/g, ' ').trim()
}
