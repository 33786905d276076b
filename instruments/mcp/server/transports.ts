import { existsSync } from 'node:fs'
import { stripVTControlCharacters } from 'node:util'
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import { messageOf } from '../../../common/errors.ts'
import { startOf } from '../../../common/secrets.ts'
import type { DriverContext } from '../../contract.ts'
import { ChildTransport } from './child-transport.ts'
import type { ServerOptions } from './options.ts'
import { patientFetch } from './patient-fetch.ts'

type Context = Pick<DriverContext, 'resolvePath' | 'log'>

/** A transport, with what a session must know of its kind. */
export interface Wire {
  readonly transport: Transport
  /** How long the server has to introduce itself. */
  readonly greetingMs: number
  /** Whether a server that has died goes unnoticed until it is asked something. */
  readonly needsPings: boolean
  /** Why the connection is lost after this error, if it is. */
  whyFatal(error: unknown): string | undefined
  whyClosed(): string
  /** What to do before the transport is closed, and after. Neither rejects. */
  takeLeave?(): Promise<void>
  release?(): Promise<void>
}

/** The SDK's limit. Its buffer is copied for each chunk, so a higher one would stall the engine. */
const LONGEST_MESSAGE = '10 MiB'

export function openWire(options: ServerOptions, context: Context): Promise<Wire> {
  return options.url ? httpWire(new URL(options.url), options) : stdioWire(options, context)
}

/** Whether an HTTP server turned a request away without acting on it. */
export function wasTurnedAway(error: unknown): boolean {
  const status = error instanceof StreamableHTTPError ? (error.code ?? 0) : 0
  return status >= 400 && status < 500 && status !== 408
}

async function stdioWire(options: ServerOptions, { resolvePath, log }: Context): Promise<Wire> {
  const { command = '', args = [], env } = options
  const cwd = resolvePath(options.cwd ?? '.')
  if (!existsSync(cwd)) throw new Error(`There is no folder ${cwd} to start it in.`)

  let lastWords = ''

  const transport = new ChildTransport({
    command: /[\\/]/.test(command) ? resolvePath(command) : command,
    args: args.map((arg) => (/^~[\\/]/.test(arg) ? resolvePath(arg) : arg)),
    env,
    cwd,
    onStderr(line) {
      const text = stripVTControlCharacters(line).trim()
      if (!/[\p{L}\p{N}]/u.test(text)) return

      lastWords = ` Its last line was: ${startOf(text, 300)}`
      log(text)
    },
  })

  return {
    transport,
    greetingMs: 20_000,
    needsPings: false,
    whyClosed: () => `Its process has ended.${lastWords}`,
    release: () => transport.close(),
    whyFatal(error) {
      const message = messageOf(error)
      if (/^spawn .* ENOENT$/.test(message)) return `There is no program "${command}".`
      if (!message.includes('exceeded maximum size')) return undefined
      return (
        `It sent a message of more than ${LONGEST_MESSAGE}, the limit over stdio. ` +
        'Have it return the path of a file, or serve it over HTTP.'
      )
    },
  }
}

async function httpWire(url: URL, { headers }: ServerOptions): Promise<Wire> {
  const { fetch, release } = await patientFetch()
  const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch })

  return {
    transport,
    greetingMs: 5000,
    needsPings: true,
    whyClosed: () => 'The connection was closed.',
    whyFatal: (error) => explainHttp(error, url.origin + url.pathname),
    takeLeave: () => transport.terminateSession().catch(() => undefined),
    release,
  }
}

function explainHttp(error: unknown, address: string): string | undefined {
  if (error instanceof TypeError && error.cause instanceof Error) {
    const { cause } = error
    return `${address} can't be reached (${'code' in cause ? cause.code : cause.message}).`
  }

  // The SDK passes on only the words of an error that ends a stream.
  const [excess] = /A message is over the limit.*/.exec(messageOf(error)) ?? []
  if (excess) return excess

  // The stream on which a server may speak unasked is optional, and some refuse it oddly.
  if (!(error instanceof StreamableHTTPError) || !error.message.includes('POST')) return undefined

  const answered = `${address} answered ${error.code}`
  if (error.code === 401 || error.code === 403) return `${answered}. Check its "headers".`
  if (error.code === 404) return `${answered}: it has restarted, or the address is wrong.`
  return undefined
}
