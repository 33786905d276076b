import type { JsonObject } from '../../../common/json.ts'
import { defineDriver, type Instrument, type InstrumentTool } from '../../contract.ts'
import { isPayloadTool } from '../results/find-data.ts'
import { ServerOptions } from './options.ts'
import { rawTool } from './raw-tool.ts'
import { Server } from './server.ts'

export type ToolCall = { readonly tool: string; readonly with: JsonObject }

/** An entry of `mcpServers`, as the lab connects it. */
export const mcpServer = defineDriver({
  options: ServerOptions,

  async connect(options, context) {
    const server = new Server(options, context)
    await server.connect()
    return new ServerInstrument(server)
  },
})

/** A server as an instrument that has only tools of its own. */
export class ServerInstrument implements Instrument {
  readonly server: Server
  readonly parameters = {}
  readonly simulated: boolean
  /** Absent until an instrument that is made of this server names a tool to stop it with. */
  stop: (() => Promise<void>) | undefined

  readonly #withheld = new Set<string>()
  readonly #stops = new Map<string, () => Promise<void>>()

  constructor(server: Server) {
    this.server = server
    this.simulated = server.options.simulated ?? false
  }

  get description(): string {
    const { options, title } = this.server
    return options.description ?? (title ? `${title}, an MCP server` : 'An MCP server')
  }

  get tools(): InstrumentTool[] {
    return this.server.tools
      .filter(({ name }) => !this.#withheld.has(name) && !isPayloadTool(name))
      .map((tool) => rawTool(this.server, tool))
  }

  /** Offered raw as well, a mapped tool would be a way round its parameter's limits. */
  withhold(tools: readonly string[]): void {
    for (const tool of tools) this.#withheld.add(tool)
  }

  /** Makes Stop call a tool, and returns that call. Those who ask together share one request. */
  stopWith(call: ToolCall): () => Promise<void> {
    const key = JSON.stringify(call)
    const stop = this.#stops.get(key) ?? shared(() => this.server.ask(call.tool, call.with))
    this.#stops.set(key, stop)
    this.server.hasAbortTool = true

    this.stop = async () => {
      await Promise.all([...this.#stops.values()].map((each) => each()))
    }
    return stop
  }

  reconnect(): Promise<void> {
    return this.server.reconnect()
  }

  close(): Promise<void> {
    return this.server.close()
  }
}

/** Shared within one tick only: a later Stop is sent even if an earlier one has had no answer. */
function shared(send: () => Promise<unknown>): () => Promise<void> {
  let sent: Promise<unknown> | undefined

  return async () => {
    sent ??= send()
    setImmediate(() => {
      sent = undefined
    })
    await sent
  }
}
