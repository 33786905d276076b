/** A device may say a password back, and a user's driver may pass that on, in any of its words. */

import { asObject, isJsonObject, type Json } from '../../../common/json.ts'
import { isSecret } from '../../../common/secret-names.ts'
import { type Hide, hideIn, secretHider } from '../../../common/secrets.ts'
import type { Driver, DriverContext, Instrument } from '../../../instruments/contract.ts'
import { replaceIn } from './secret-options.ts'

/** The driver, with the secrets among its options taken out of its errors, logs and tools' results. */
export function hidingSecrets(driver: Driver, parsed: Json): Driver {
  const secrets = namedIn(parsed)
  replaceIn(parsed, [driver.options], (secret) => {
    secrets.push(...textsIn(secret))
    return secret
  })
  if (secrets.length === 0) return driver

  const hide = secretHider(secrets.map((secret) => ['secret', secret]))
  return {
    options: driver.options,
    async connect(options, context) {
      const instrument = await hidingErrors(
        () => driver.connect(options, quiet(context, hide)),
        hide,
      )
      return instrument && hiding<Instrument>(instrument, hide)
    },
  }
}

function namedIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(namedIn)
  return Object.entries(asObject(value)).flatMap(([key, item]) => {
    return isSecret(key, item) ? textsIn(item) : namedIn(item)
  })
}

function textsIn(value: Json | undefined): string[] {
  if (Array.isArray(value) || isJsonObject(value)) return Object.values(value).flatMap(textsIn)
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : []
}

function quiet(context: DriverContext, hide: Hide): DriverContext {
  return {
    ...context,
    log: (text) => context.log(hide(String(text))),
    reportOffline: (reason) => context.reportOffline(hide(String(reason))),
  }
}

/** Members are looked up at each use, since they may be getters. The copy is there to list them. */
function hiding<Part extends object>(part: Part, hide: Hide): Part {
  return new Proxy(
    { ...part },
    {
      has: (_, key) => key in part,
      get: (_, key) => memberOf(part, key, hide),
    },
  )
}

function memberOf(part: object, key: string | symbol, hide: Hide): unknown {
  const member = Reflect.get(part, key)
  if (!member) return member

  if (key === 'imager') return hiding(member, hide)
  if (key === 'tools') return member.map((tool: object) => hiding(tool, hide))
  if (key === 'parameters') {
    const entries = Object.entries<object>(member)
    return Object.fromEntries(entries.map(([name, each]) => [name, hiding(each, hide)]))
  }
  if (typeof member !== 'function') return member

  return async (...args: unknown[]) => {
    const result = await hidingErrors<Json>(() => member.apply(part, args), hide)
    return key === 'run' ? hideIn(result, hide) : result
  }
}

/** The error stays the same object, since its class says whether the call is in doubt. */
async function hidingErrors<Result>(action: () => Promise<Result>, hide: Hide): Promise<Result> {
  try {
    return await action()
  } catch (error) {
    if (!(error instanceof Error)) throw hide(String(error))
    throw Object.defineProperty(error, 'message', { value: hide(error.message) })
  }
}
