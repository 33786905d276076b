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
