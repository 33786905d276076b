import { InputError } from './errors.ts'

export type Json = null | boolean | number | string | readonly Json[] | JsonObject

/** An `undefined` member is allowed, and is dropped when the object is stored or sent. */
export type JsonObject = { readonly [key: string]: Json | undefined }

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** The value if it is an object, and otherwise an empty one. */
export function asObject(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {}
}

/** Text as it is, and any other value as JSON. */
export function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value)
}

/** Follows a dotted path, such as `stage.z` or `parameters.0`. An empty path is the whole value. */
export function valueAt(value: Json | undefined, path: string): Json | undefined {
  const keys = path === '' ? [] : path.split('.')
  return keys.reduce<Json | undefined>((inner, key) => {
    if (Array.isArray(inner)) return inner[Number(key)]
    return isJsonObject(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined
  }, value)
}

/** Checking, storing and sending a value each recurse, and run out of stack at some thousand levels. */
export const MOST_LEVELS = 100

/** Throws if a value from outside is nested too deep. `subject` is what to call it. */
export function checkDepth(value: unknown, subject: string): void {
  if (!isDeeperThan(MOST_LEVELS, value)) return
  throw new InputError(`${subject} is nested over the limit of ${MOST_LEVELS} levels.`)
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false

  const members = Array.isArray(value) ? value : Object.values(value)
  return levels === 0 || members.some((member) => isDeeperThan(levels - 1, member))
}
