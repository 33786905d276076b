/** A device may say a password back, and a user's driver may pass that on, in any of its words. */

import type { Json } from '../../../common/json.ts'
import { secretsNamedIn, textsIn } from '../../../common/secret-names.ts'
import { type Hide, hideIn, secretHider } from '../../../common/secrets.ts'
import type { Driver, DriverContext, Instrument } from '../../../instruments/contract.ts'
import { replaceIn } from './secret-options.ts'

/** The driver, with the secrets among its options taken out of its errors, logs and tools' results. */
export function hidingSecrets(driver: Driver, parsed: Json): Driver {
  const secrets = secretsNamedIn(parsed)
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
  if (key === 'stream')
    return (...args: unknown[]) => hidingInStream(member.apply(part, args), hide)

  return async (...args: unknown[]) => {
    const result = await hidingErrors<Json>(() => member.apply(part, args), hide)
    return key === 'run' ? hideIn(result, hide) : result
  }
}

async function hidingErrors<Result>(action: () => Promise<Result>, hide: Hide): Promise<Result> {
  try {
    return await action()
  } catch (error) {
    throw hidden(error, hide)
  }
}

async function* hidingInStream<Item>(stream: AsyncIterable<Item>, hide: Hide) {
  try {
    yield* stream
  } catch (error) {
    throw hidden(error, hide)
  }
}

/** The error stays the same object, since its class says whether the call is in doubt. */
function hidden(error: unknown, hide: Hide): unknown {
  if (!(error instanceof Error)) return hide(String(error))
  return Object.defineProperty(error, 'message', { value: hide(error.message) })
}
