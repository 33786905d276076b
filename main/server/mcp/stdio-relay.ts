import type { Readable, Writable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../../common/errors.ts'
import { SerialQueue } from '../../../common/serial-queue.ts'
import type { McpAccess } from '../contract.ts'
import {
  ErrorCode,
  type JSONRPCMessage,
  type RequestId,
  StdioServerTransport,
  StreamableHTTPClientTransport,
} from './sdk.ts'

/** How long replies that are on their way have to arrive, once either side has left. */
const LAST_WORDS_MS = 500
const CHECK_MS = 10

const LOST = 'Fiducial ended before it replied. If this was an action, it may have been sent.'

/** Carries messages between a client on stdio and an engine's /mcp, with the agents' token. */
export class StdioRelay {
  /** Resolves when the client has closed its end. */
  readonly clientLeft: Promise<void>
  readonly #client: StdioServerTransport
  readonly #engine: StreamableHTTPClientTransport
  readonly #unanswered = new Set<RequestId>()
  readonly #sending = new SerialQueue()

  constructor({ url, token }: McpAccess, input: Readable, output: Writable) {
    const requestInit = { headers: { Authorization: `Bearer ${token}` } }
    this.#engine = new StreamableHTTPClientTransport(new URL(url), { requestInit })
    this.#client = new StdioServerTransport(input, output)

    this.clientLeft = new Promise((resolve) => {
      this.#client.onclose = resolve
      finished(input).then(resolve, () => resolve())
    })
  }

  async start(): Promise<void> {
    this.#engine.onmessage = (message) => this.#toClient(message)
    this.#client.onmessage = (message) => this.#toEngine(message)
    this.#client.onerror = () => {
      const error = { code: ErrorCode.ParseError, message: 'That line is not a JSON-RPC message.' }
      this.#toClient({ jsonrpc: '2.0', error })
    }

    await this.#engine.start()
    await this.#client.start()
  }

  /** Ends the session, which gives up what the client had asked for and waits for it to rest. */
  async close(): Promise<void> {
    await this.#client.close()
    await this.#sending.drained()
    await this.#engine.terminateSession().catch(() => undefined)

    const deadline = performance.now() + LAST_WORDS_MS
    while (this.#unanswered.size > 0 && performance.now() < deadline) await sleep(CHECK_MS)

    for (const id of this.#unanswered) this.#fail(id, LOST)
    await this.#engine.close()
  }

  /** In order, so that a cancellation never overtakes its call. Sending doesn't await the reply. */
  #toEngine(message: JSONRPCMessage): void {
    const id = 'method' in message && 'id' in message ? message.id : undefined
    if (id !== undefined) this.#unanswered.add(id)
    if ('method' in message && message.method === 'notifications/cancelled') {
      this.#unanswered.delete(message.params?.requestId as RequestId)
    }

    void this.#sending.run(() =>
      this.#engine.send(message).catch((error: unknown) => {
        if (id !== undefined) this.#fail(id, messageOf(error))
      }),
    )
  }

  #toClient(message: JSONRPCMessage): void {
    if (!('method' in message) && message.id !== undefined) this.#unanswered.delete(message.id)
    void this.#client.send(message)
  }

  #fail(id: RequestId, message: string): void {
    this.#toClient({ jsonrpc: '2.0', id, error: { code: ErrorCode.InternalError, message } })
  }
}
