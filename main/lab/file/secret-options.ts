/** The options that a driver's schema marks with `.meta({ secret: true })`. */
import { z } from 'zod'
import { asObject, isJsonObject, type Json } from '../../../common/json.ts'

type Schema = z.core.$ZodType

/** By the `driver` of a lab file. Setup shows that file's text, and loads no module to do so. */
const loaded = new Map<string, Set<Schema>>()

export function noteOptionsOf(driver: string, options: Schema): void {
  loaded.set(driver, (loaded.get(driver) ?? new Set<Schema>()).add(options))
}

/** An instrument's entry, with each marked value replaced. Its driver must have been loaded. */
export function replaceMarked(entry: Json, replace: (secret: Json) => Json): Json {
  const schemas = loaded.get(String(asObject(entry).driver)) ?? []
  return replaceIn(entry, [...schemas], replace)
}

/** `given` are all the schemas that may describe `value`, as a union has several. */
export function replaceIn(
  value: Json,
  given: readonly Schema[],
  replace: (secret: Json) => Json,
): Json {
  const schemas = given.flatMap(layersOf)
  if (schemas.length === 0) return value
  if (schemas.some((schema) => z.globalRegistry.get(schema)?.secret === true)) return replace(value)

  const within = (item: Json | undefined, key: string) => {
    const members = schemas.flatMap((schema) => memberOf(schema, key) ?? [])
    return replaceIn(item ?? null, members, replace)
  }
  if (Array.isArray(value)) return value.map((item, index) => within(item, String(index)))
  if (!isJsonObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, within(item, key)]))
}

/** A schema, and all those that it wraps around the same value. */
function layersOf(schema: Schema): Schema[] {
  return [schema, ...wrappedBy(schema).flatMap(layersOf)]
}

function wrappedBy(schema: Schema): readonly Schema[] {
  const { def } = (schema as z.core.$ZodTypes)._zod
  if ('innerType' in def) return [def.innerType]
  if (def.type === 'pipe') return [def.in, def.out]
  if (def.type === 'union') return def.options
  if (def.type === 'intersection') return [def.left, def.right]
  return def.type === 'lazy' ? [def.getter()] : []
}

function memberOf(schema: Schema, key: string): Schema | null | undefined {
  const { def } = (schema as z.core.$ZodTypes)._zod
  if (def.type === 'object') return Object.hasOwn(def.shape, key) ? def.shape[key] : def.catchall
  if (def.type === 'record') return def.valueType
  if (def.type === 'tuple') return def.items[Number(key)] ?? def.rest
  return def.type === 'array' ? def.element : undefined
}
