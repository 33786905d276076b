/** An instrument that a Python library drives, in a process of its own. */
import { isDeepStrictEqual } from 'node:util'
import type { z } from 'zod'
import { InputError, messageOf } from '../../common/errors.ts'
import type { JsonObject } from '../../common/json.ts'
import { suggestName } from '../../common/nearest-name.ts'
import { secretsNamedIn } from '../../common/secret-names.ts'
import { secretHider } from '../../common/secrets.ts'
import { unlessAborted } from '../../common/signals.ts'
import type { Driver, DriverContext, Entrusted, Instrument, Offer } from '../contract.ts'
import { imagerOf } from './camera.ts'
import { type Interpreter, interpreterFor } from './environment.ts'
import { detectorsOf, parameterOf, type Tuning, toolOf } from './parts.ts'
import { BridgeProcess, MissingModule } from './process.ts'
import type { Description } from './protocol.ts'

/** One that dies this soon after it was started again would only go on dying. */
const STEADY_MS = 60_000

/** Just before the lab would open without it, and commands would give it up. */
const SLOW_MS = 25_000

type Tunings = Readonly<Record<string, Tuning | null>>
type BridgedOptions = JsonObject & { readonly parameters?: Tunings | undefined }

interface Adapter<Options extends BridgedOptions> {
  /** The driver's name, and that of its extra in `pyproject.toml`. */
  readonly name: string
  readonly options: z.ZodType<Options>
  /** The options as the adapter takes them, such as with absolute paths. */
  resolve?(options: Options, context: DriverContext): JsonObject
}

export function bridgedDriver<Options extends BridgedOptions>(
  adapter: Adapter<Options>,
): Driver<Options> {
  return {
    options: adapter.options,
    isRetriedOnlyWhenAsked: true,

    async connect(given, context) {
      const options = adapter.resolve?.(given, context) ?? given
      const python = await unlessAborted(interpreterFor(adapter.name, context), context.signal)
      const tunings = given.parameters ?? {}
      const bridge = new Bridge({ adapter: adapter.name, options, tunings, python }, context)
      await startPatiently(bridge, context)
      return bridge
    },
  }
}

/** A library may take minutes to initialise its devices. */
async function startPatiently(bridge: Bridge, { clock, signal, reportOffline }: DriverContext) {
  const giveUp = () => void bridge.close()
  const stopTelling = clock.every(SLOW_MS, () => reportOffline('Its library is still connecting.'))
  signal.addEventListener('abort', giveUp)

  try {
    await bridge.start()
  } finally {
    stopTelling()
    signal.removeEventListener('abort', giveUp)
  }
}

interface Setting {
  readonly adapter: string
  readonly options: JsonObject
  readonly tunings: Tunings
  readonly python: Interpreter
}

/** Its members are replaced whenever the process describes the instrument anew. */
class Bridge implements Instrument {
  description = ''
  simulated = false
  readsDuringCalls = true
  parameters: Instrument['parameters'] = {}
  detectors: Instrument['detectors']
  imager: Instrument['imager']
  tools: Instrument['tools']
  stop: Instrument['stop']
  unstage: Instrument['unstage']

  readonly #setting: Setting
  readonly #context: DriverContext
  #process: BridgeProcess | undefined
  #whyOffline: string | undefined = 'It is connecting.'
  #restarting: Promise<void> | undefined
  #restartedAt = Number.NEGATIVE_INFINITY
  #connectingMayMove = false
  #entrusted: Entrusted | undefined
  #isClosed = false

  constructor(setting: Setting, context: DriverContext) {
    this.#setting = setting
    this.#context = context
  }

  async start(): Promise<void> {
    const { adapter, options, python } = this.#setting
    const { name, stateFile, log, resolvePath } = this.#context

    // One may come on the heels of the answer to `connect`, and be heard before that is.
    let newest: Description | undefined
    const onDescribed = (told: Description) => {
      newest = told
      this.#redescribe(told)
    }
    const started = new BridgeProcess({
      python: python.path,
      folder: resolvePath('.'),
      hide: secretHider(secretsNamedIn(options).map((secret) => ['secret', secret])),
      onLog: log,
      onDescribed,
    })
    this.#process = started

    try {
      const module = adapter.replace('-', '_')
      const request = { adapter: module, name, options, lockFile: `${stateFile}.lock` }
      const { result } = await started.request<Description>('connect', request)
      this.#checkTunings(result)
      this.#describe(newest ?? result)
    } catch (error) {
      await this.#end()
      throw error instanceof MissingModule ? python.explain(error) : error
    }

    if (this.#entrusted) started.send('entrust', this.#entrusted)
    this.#whyOffline = undefined
    this.#context.reportOnline()
    void started.ended.then((why) => started === this.#process && this.#afterCrash(why))
  }

  entrust(entrusted: Entrusted): void {
    if (isDeepStrictEqual(entrusted, this.#entrusted)) return
    this.#entrusted = entrusted
    if (!this.#whyOffline) this.#process?.send('entrust', entrusted)
  }

  async offers(): Promise<Offer[]> {
    return (await this.#current().request<Offer[]>('offers')).result
  }

  reconnect(): Promise<void> {
    this.#restarting ??= this.#restart().finally(() => {
      this.#restarting = undefined
    })
    return this.#restarting
  }

  async close(): Promise<void> {
    this.#isClosed = true
    this.#whyOffline = 'It has been closed.'
    await Promise.all([this.#end(), this.#restarting])
  }

  readonly #current = (): BridgeProcess => {
    if (this.#process && !this.#whyOffline) return this.#process
    throw new Error(`${this.#context.name} is offline: ${this.#whyOffline}`)
  }

  async #end(): Promise<void> {
    const ending = this.#process
    this.#process = undefined
    await ending?.close()
  }

  async #restart(): Promise<void> {
    this.#goOffline('It is being reconnected.')
    await this.#end()
    if (this.#isClosed) return
    await this.start().catch((error: unknown) => this.#goOffline(messageOf(error)))
  }

  /** It is started again, since the safe state may be waiting for it, unless that could do harm. */
  #afterCrash(why: string): void {
    const now = this.#context.clock.elapsed()
    const isSteady = now - this.#restartedAt > STEADY_MS

    if (this.#connectingMayMove) {
      this.#goOffline(`${why} Connecting may home a stage, so press Reconnect when that is safe.`)
    } else if (isSteady) {
      this.#restartedAt = now
      this.#context.log(why)
      void this.reconnect()
    } else {
      this.#goOffline(`${why} That is twice within a minute. Press Reconnect to try again.`)
    }
  }

  #goOffline(why: string): void {
    if (this.#isClosed) return
    this.#whyOffline = why
    this.#context.reportOffline(why)
  }

  #checkTunings({ parameters }: Description): void {
    const { name } = this.#context
    const unknown = Object.keys(this.#setting.tunings).find((key) => !(key in parameters))
    if (unknown === undefined) return

    const advice = suggestName(unknown, Object.keys(parameters))
    throw new InputError(`${name} has no parameter "${unknown}". ${advice}`)
  }

  #redescribe(told: Description): void {
    if (this.#whyOffline) return
    this.#describe(told)
    this.#context.reportOnline()
  }

  #describe(told: Description): void {
    const { name } = this.#context
    const current = this.#current
    const parameters = Object.entries(told.parameters).map(([key, each]) => {
      return [key, parameterOf(key, each, this.#setting.tunings[key] ?? {}, current)] as const
    })

    this.description = told.description
    this.simulated = told.simulated
    this.readsDuringCalls = told.readsDuringCalls
    this.#connectingMayMove = told.connectingMayMove
    this.parameters = Object.fromEntries(parameters)
    this.detectors = detectorsOf(told.detectors, current)
    this.imager = told.camera ? imagerOf(name, told.camera, current) : undefined
    this.tools = told.tools.map((tool) => toolOf(name, tool, current))
    this.stop = told.canStop ? async () => void (await current().request('stop')) : undefined
    this.unstage = told.stages ? () => void this.#process?.send('unstage', {}) : undefined
  }
}
