import { isJsonObject, type Json, type JsonObject } from '../../../common/json.ts'
import { isSecret } from '../../../common/secret-names.ts'
import { masked } from '../edit/masks.ts'

/** A webhook's address is a secret, and any name at all may hold one in the others. */
const NEVER_RECORDED = /webhook$|^(env|headers)$/i

/**
 * Drops the keys that hold secrets, and the user, password and query of every address. A secret
 * that a driver marks, or that is part of something else, such as a program's arguments, is masked.
 */
export function withoutSecrets(content: JsonObject): JsonObject {
  return masked(withoutSecretKeys(content)) as JsonObject
}

function withoutSecretKeys(content: JsonObject): JsonObject {
  const kept = Object.entries(content).filter(([key, value]) => {
    return !NEVER_RECORDED.test(key) && !isSecret(key, value)
  })
  return Object.fromEntries(kept.map(([key, value]) => [key, scrub(value ?? null)]))
}

function scrub(value: Json): Json {
  if (Array.isArray(value)) return value.map(scrub)
  if (isJsonObject(value)) return withoutSecretKeys(value)
  if (typeof value !== 'string' || !value.includes('://')) return value

  return value.replace(/:\/\/[^/]*@/, '://').replace(/\?.*/, '')
}
