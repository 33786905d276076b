import { isDeepStrictEqual } from 'node:util'
import { type JsonObject, valueAt } from '../../../common/json.ts'
import type { Server } from '../server/server.ts'
import type { MappedOptions } from './options.ts'
import { isIndex } from './tool-input.ts'

export type Companion = { readonly name: string; readonly arg: string }

/**
 * The parameters that a call to set `name` can't leave out, as in `set_parameters([a, b])` or
 * `move(x, y)`. Each is sent its present value, so that it stays where it is.
 */
export function companionsOf(
  server: Server,
  parameters: MappedOptions['parameters'],
  name: string,
): Companion[] {
  const own = parameters[name]?.set
  if (!own) return []

  const schema = server.tool(own.tool)?.schema ?? {}

  return Object.entries(parameters).flatMap(([other, { set }]) => {
    const isSameCall = set?.tool === own.tool && isDeepStrictEqual(set.with, own.with)
    if (!set || !isSameCall || set.arg === own.arg) return []

    const [argument = '', key = ''] = set.arg.split('.')
    const isInOwnList = isIndex(key) && own.arg.startsWith(`${argument}.`)
    return isInOwnList || isAlwaysSet(schema, argument) ? [{ name: other, arg: set.arg }] : []
  })
}

/** Left out of `move(x = 0, y = 0)`, y would go to 0. A default of null means no change. */
function isAlwaysSet(schema: JsonObject, argument: string): boolean {
  const isRequired = Array.isArray(schema.required) && schema.required.includes(argument)
  return isRequired || (valueAt(schema, `properties.${argument}.default`) ?? null) !== null
}
