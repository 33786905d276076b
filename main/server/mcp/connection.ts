import { AsyncLocalStorage } from 'node:async_hooks'
import { randomUUID } from 'node:crypto'
import { checkDepth, type Json } from '../../../common/json.ts'
import { packageVersion } from '../../../common/own-package.ts'
import type { AgentSession } from '../../assistant/outside-agents/session.ts'
import type { Engine } from '../../lab/engine.ts'
import type { EngineEvent } from '../../lab/event-feed.ts'
import type { EngineSlot } from '../engine-slot.ts'
import { MAX_REQUEST_BYTES } from '../limits.ts'
import { findOffer, instructionsFor, listTools, STOP } from './listing.ts'
import { Progress } from './progress.ts'
import { resultOf, resultOfStop } from './results.ts'
import { CallToolRequestSchema, HttpTransport, ListToolsRequestSchema, Server } from './sdk.ts'

const version = packageVersion()
const LONGEST_NAME = 60

/** The HTTP request on which a call arrived, and on which alone its reply can leave. */
const carrier = new AsyncLocalStorage<Request>()

/** One MCP session. */
export class Connection {
  readonly id = randomUUID()
  readonly #slot: EngineSlot
  readonly #server: Server
  readonly #transport: HttpTransport
  readonly #inFlight = new Set<Progress>()
  #session: AgentSession | undefined
  #sessionEngine: Engine | undefined

  constructor(slot: EngineSlot, onClose: () => void) {
    this.#slot = slot
    this.#server = new Server(
      { name: 'fiducial', title: 'Fiducial', version },
      {
        capabilities: { tools: { listChanged: true } },
        instructions: instructionsFor(slot.engine.description),
      },
    )
    this.#transport = new HttpTransport({
      sessionIdGenerator: () => this.id,
      maxRequestBodySize: MAX_REQUEST_BYTES,
      onsessionclosed: () => this.#session?.close(),
    })
    this.#server.onclose = onClose
  }

  get isBusy(): boolean {
    return this.#inFlight.size > 0
  }

  start(): Promise<void> {
    const slot = this.#slot

    this.#server.setRequestHandler(ListToolsRequestSchema, () => {
      return slot.use(({ agents }) => ({ tools: listTools(agents.offers) }))
    })
    this.#server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
      if (params.name === STOP.name) {
        return resultOfStop(await slot.use(({ agents }) => agents.stop()))
      }

      const progressToken = params._meta?.progressToken
      const progress = new Progress(async (report) => {
        if (progressToken === undefined) return
        const params = { progressToken, ...report }
        await extra.sendNotification({ method: 'notifications/progress', params })
      })

      // A cancelled call gets no reply, which is what would have ended its stream.
      extra.signal.addEventListener('abort', () => this.#transport.closeSSEStream(extra.requestId))

      // The lab is not reopened before the reply, even while the call only waits for approval.
      const input = (params.arguments ?? {}) as Json
      checkDepth(input, 'The input')
      return slot.use(() => this.#call(params.name, input, extra.signal, progress))
    })
    return this.#server.connect(this.#transport)
  }

  handle(request: Request): Promise<Response> {
    return carrier.run(request, () => this.#transport.handleRequest(request))
  }

  hear(event: EngineEvent): void {
    if (event.kind === 'lab') this.#server.sendToolListChanged().catch(() => undefined)
    if (event.kind !== 'progress') return

    for (const progress of this.#inFlight) progress.noteCall(event.call, event.fraction)
  }

  async close(): Promise<void> {
    await this.#session?.close()
    await this.#server.close()
  }

  async #call(tool: string, input: Json, cancelled: AbortSignal, progress: Progress) {
    const { engine } = this.#slot
    this.#inFlight.add(progress)

    try {
      const { kind, name } = findOffer(engine.agents.offers, tool)
      const reply = await this.#sessionWith(engine).request(
        { kind, name, input },
        {
          cancelled,
          gone: carrier.getStore()?.signal ?? cancelled,
          canAsk: () => engine.consoles > 0,
          onStanding: (standing) => progress.note(standing),
        },
      )
      return await resultOf(reply, engine.picture)
    } finally {
      this.#inFlight.delete(progress)
      progress.end()
    }
  }

  /** In a reopened lab the agent begins a new run, which has none of the old one's grants. */
  #sessionWith(engine: Engine): AgentSession {
    if (!this.#session || this.#sessionEngine !== engine) {
      this.#session = engine.agents.connect(this.#clientName)
      this.#sessionEngine = engine
    }
    return this.#session
  }

  /** The client's own word, so it is kept to one short line. */
  get #clientName(): string {
    const { title, name = '' } = this.#server.getClientVersion() ?? {}
    const line = (title || name).replace(/[\p{C}\s]+/gu, ' ').trim()
    return line.slice(0, LONGEST_NAME) || 'MCP client'
  }
}
