import { ContactLost, InputError, messageOf } from '../../common/errors.ts'
import { type Hide, type Setting, secretHider } from '../../common/secrets.ts'
import { defineDriver, type Instrument, type InstrumentTool } from '../contract.ts'
import { inputOf, requestOf } from './arguments.ts'
import type { HttpRequest } from './exchange.ts'
import { type Endpoint, HttpOptions } from './options.ts'
import { resultOf } from './reply.ts'
import { send } from './send.ts'

const STOP_MS = 1800

/** HTTP endpoints as tools. No request is known to be harmless, so connecting makes none. */
export const http = defineDriver({
  options: HttpOptions,

  async connect(options, { name }): Promise<Instrument> {
    return {
      description: options.description ?? `HTTP endpoints at ${new URL(options.baseUrl).host}`,
      parameters: {},
      tools: Object.entries(options.tools).map(([tool, each]) => toolOf(options, tool, each)),
      ...stoppingOf(name, options),
    }
  },
})

function toolOf(options: HttpOptions, name: string, endpoint: Endpoint): InstrumentTool {
  const { description, effect, timeoutMs } = endpoint
  const hide = hiderOf(options, 'result')

  return {
    name,
    description,
    effect,
    timeoutMs,
    input: inputOf(endpoint),

    async run(input, { signal, keep }) {
      const reply = await sendQuietly(options, requestOf(options, endpoint, input), signal)
      try {
        return await resultOf(reply, keep, hide)
      } catch (error) {
        signal.throwIfAborted()

        // An action whose reply is unusable has not failed, and must not look safe to repeat.
        const Failure = effect === 'act' ? ContactLost : Error
        const answered = `The server answered ${reply.statusCode}`
        throw new Failure(`${answered}, but its reply couldn't be read: ${messageOf(error)}`)
      }
    },
  }
}

function stoppingOf(name: string, options: HttpOptions): Pick<Instrument, 'stop' | 'stopBy'> {
  const { stop, tools } = options
  if (!stop) return {}
  if ('parameter' in stop) return { stopBy: stop }

  const endpoint = Object.hasOwn(tools, stop.tool) ? tools[stop.tool] : undefined
  if (!endpoint) {
    throw new InputError(
      `${name} has no tool "${stop.tool}" to stop with. Declare it under \`tools\`.`,
    )
  }

  const { data: input, error } = inputOf(endpoint).safeParse(stop.with)
  if (!input) {
    const problems = error.issues.map(({ path, message }) => [...path, message].join(': '))
    throw new InputError(`The \`with\` of stop doesn't suit ${stop.tool} (${problems.join('; ')}).`)
  }

  const request = requestOf(options, endpoint, input)
  return {
    stop: async () =>
      void (await sendQuietly(options, request, AbortSignal.timeout(STOP_MS))).destroy(),
  }
}

/** As `send`, with no secret in its errors. */
async function sendQuietly(options: HttpOptions, request: HttpRequest, signal: AbortSignal) {
  try {
    return await send(request, signal)
  } catch (error) {
    signal.throwIfAborted()
    const Failure = error instanceof ContactLost ? ContactLost : Error
    throw new Failure(hiderOf(options, 'error')(messageOf(error)))
  }
}

/** `?key=gain` may only say what to read, so that word is left in a result. */
function hiderOf({ headers, tools }: HttpOptions, place: 'result' | 'error'): Hide {
  const paths = Object.values(tools).map(({ path }): Setting => {
    return ['path', place === 'result' ? path.replace(/[?&]key=[^&]*/g, '') : path]
  })
  return secretHider([...Object.entries(headers), ...paths])
}
