import { resolve } from 'node:path'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import type { Json, JsonObject } from '../../../common/json.ts'
import { type Hide, hideIn, secretHider } from '../../../common/secrets.ts'
import type { DriverContext, Operation } from '../../contract.ts'
import { type KeptLink, keepConnected } from '../../keep-connected.ts'
import { type Answer, answerOf } from '../results/tool-result.ts'
import { type ServerOptions, settingsOf } from './options.ts'
import { type RemoteTool, usableTools } from './remote-tool.ts'
import { Session } from './session.ts'
import { openWire } from './transports.ts'

/** Where a call is ended by the server's silence, its length in all has no limit worth the name. */
export const WEEK_MS = 7 * 24 * 3600_000

const CANCEL_GRACE_MS = 1000

/** MCP has one flag for every error, so only its words tell that the server itself gave up waiting. */
const LOST_TRACK = new RegExp(
  [
    /time[sd]?[ _-]?out|deadline|gave up|still (moving|running|busy)/,
    /no (answer|reply|response)|(not|n't) (respond|answer|finish|complete)/,
    /too long|(not|n't|never|failed to) .*\b(within|in|after) [\d.]+ ?(ms|s|sec\w*|min\w*)\b/,
    // Python's TimeoutError has no words, so a server's prefix is all that comes.
    /^error \w+ tool \S+:\s*$/,
    /disconnect|connection ?(lost|reset|closed|aborted)|lost (the )?connection|broken ?pipe/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
)
const REFUSED = /validation error|invalid (argument|param)|unexpected keyword/i

/** A server in the lab file. It outlasts its sessions: one that dies is replaced. */
export class Server {
  readonly name: string
  readonly options: ServerOptions
  /** The name that it gives itself. */
  title = ''
  /** As last listed, so also while it is offline. */
  tools: readonly RemoteTool[] = []
  isOnline = false
  /** If so, Stop lets that tool end a call before it resorts to cancelling. */
  hasAbortTool = false
  /** Rises as an act begins and as it ends. What was read under a lower count is out of date. */
  changes = 0

  readonly #context: DriverContext
  readonly #hide: Hide
  readonly #listeners: (() => void)[] = []
  #link: KeptLink<Session> | undefined
  #newest: Session | undefined
  #acts = 0
  #isClosed = false

  constructor(options: ServerOptions, context: DriverContext) {
    this.name = context.name
    this.options = options
    this.#context = context
    this.#hide = secretHider(settingsOf(options))
  }

  /** Whether an act of ours is under way, during which many servers answer nothing else. */
  get isBusy(): boolean {
    return this.#acts > 0
  }

  /** Resolves after the first try, and goes on trying if that failed. */
  async connect(): Promise<void> {
    const reportOnline = () => this.#report(undefined)
    const reportOffline = (reason: string) => this.#report(this.#hide(reason))
    const status = { name: this.name, reportOnline, reportOffline }
    this.#link = await keepConnected(status, (onLost) => this.#open(onLost))
  }

  /** `listener` hears of each new list of tools and each lost connection, before the lab does. */
  onChange(listener: () => void): void {
    this.#listeners.push(listener)
  }

  tool(name: string): RemoteTool | undefined {
    return this.tools.find((tool) => tool.name === name)
  }

  /** A file that the server names. One that we started names it from its own folder. */
  pathOf(file: string): string {
    const folder = this.#context.resolvePath(this.options.cwd ?? '.')
    return resolve(folder, file)
  }

  /** What may be recorded or shown of a value that it returned. */
  withoutSecrets(value: Json): Json {
    return hideIn(value, this.#hide)
  }

  /** Calls a tool that changes something. */
  async act(tool: string, input: JsonObject, operation: Operation): Promise<Answer> {
    this.#acts++
    this.changes++
    try {
      return await this.ask(tool, input, operation)
    } catch (error) {
      const reason = messageOf(error).slice(`${this.name}.${tool}: `.length)
      const hasLostTrack = LOST_TRACK.test(reason) && !REFUSED.test(reason)
      throw hasLostTrack ? new ContactLost(messageOf(error)) : error
    } finally {
      this.#acts--
      this.changes++
    }
  }

  /** Calls a tool, once. Throws a plain Error if the server says that it failed. */
  async ask(tool: string, input: JsonObject, operation?: Operation): Promise<Answer> {
    if (!this.#link) throw new Error(`${this.name} is not yet connected.`)
    const session = this.#link.current()
    const silenceMs = this.options.timeoutSeconds * 1000
    const call = (given?: Operation) => session.call(tool, input, silenceMs, given)

    try {
      const calling = operation && this.hasAbortTool ? cancelLate(operation, call) : call(operation)
      return answerOf(await calling)
    } catch (error) {
      const message = `${this.name}.${tool}: ${this.#hide(messageOf(error))}`
      throw error instanceof ContactLost ? new ContactLost(message) : new Error(message)
    }
  }

  async reconnect(): Promise<void> {
    await this.#link?.reconnect()
  }

  async close(): Promise<void> {
    this.#isClosed = true
    await Promise.all([this.#link?.close(), this.#newest?.close()])
  }

  async #open(onLost: (reason: string) => void): Promise<Session> {
    const log = (text: string) => this.#log(text)
    const wire = await openWire(this.options, { resolvePath: this.#context.resolvePath, log })
    if (this.#isClosed) throw new Error('The lab was closed.')

    const onToolsChanged = () => void this.#relist(session)
    const session = new Session(wire, { log, onLost, onToolsChanged })
    this.#newest = session

    try {
      this.title = this.#hide(await session.open())
      this.#takeTools(await session.listTools())
      return session
    } catch (error) {
      await session.close()
      throw error
    }
  }

  async #relist(session: Session): Promise<void> {
    try {
      const listed = await session.listTools()
      if (session !== this.#newest) return

      this.#takeTools(listed)
      if (this.isOnline) this.#report(undefined)
    } catch (error) {
      this.#log(`Its tools have changed, but can't be listed: ${messageOf(error)}`)
    }
  }

  #takeTools(listed: readonly unknown[]): void {
    const usable = usableTools(listed, (text) => this.#log(text))
    this.tools = usable.map((tool) => ({ ...tool, description: this.#hide(tool.description) }))
  }

  #report(whyOffline: string | undefined): void {
    this.isOnline = whyOffline === undefined
    this.changes++
    for (const listener of this.#listeners) listener()

    if (whyOffline === undefined) this.#context.reportOnline()
    else this.#context.reportOffline(whyOffline)
  }

  #log(text: string): void {
    this.#context.log(this.#hide(text))
  }
}

/**
 * Gives up on a call as soon as it is aborted, but cancels it only if it hasn't ended by itself a
 * moment later. MCP's Python SDK (1.28) crashes when a cancelled call that ran in a thread returns,
 * which would be just as the lab is setting its safe state.
 */
function cancelLate<Result>(
  { signal, progress }: Operation,
  call: (operation: Operation) => Promise<Result>,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()

    const late = new AbortController()
    function giveUp(): void {
      reject(signal.reason)
      setTimeout(() => late.abort(), CANCEL_GRACE_MS).unref()
    }

    signal.addEventListener('abort', giveUp)
    call({ signal: late.signal, progress })
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', giveUp))
  })
}
