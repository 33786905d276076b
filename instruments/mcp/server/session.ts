import { setTimeout as sleep } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js'
import {
  ErrorCode,
  LoggingMessageNotificationSchema,
  McpError,
  type Progress,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js'
import { z } from 'zod'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import { checkDepth, type JsonObject } from '../../../common/json.ts'
import { packageVersion } from '../../../common/own-package.ts'
import { startOf } from '../../../common/secrets.ts'
import type { Operation } from '../../contract.ts'
import { ToolResult } from '../results/tool-result.ts'
import { whenStreamEnds } from './patient-fetch.ts'
import { type Wire, wasTurnedAway } from './transports.ts'

export interface SessionEvents {
  log(text: string): void
  onToolsChanged(): void
  onLost(reason: string): void
}

const HEARTBEAT_MS = 2000
const LEAVE_MS = 500

/** The longest delay that a timer takes. */
const NEVER_MS = 2 ** 31 - 1

const MOST_PAGES = 100

/** Each tool is judged later by itself. The SDK would refuse the whole list for one odd entry. */
const ToolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() })

/** One connection to a server, from its greeting to its end. It never sends a call twice. */
export class Session {
  readonly #client = new Client({ name: 'fiducial', version: packageVersion() })
  readonly #calls = new Set<AbortController>()
  readonly #wire: Wire
  readonly #events: SessionEvents
  #whyOver: string | undefined
  #closing: Promise<void> | undefined

  constructor(wire: Wire, events: SessionEvents) {
    this.#wire = wire
    this.#events = events

    const client = this.#client
    client.onerror = (error) => this.#onError(error)
    client.onclose = () => this.#lose(wire.whyClosed())
    client.setNotificationHandler(ToolListChangedNotificationSchema, events.onToolsChanged)
    client.setNotificationHandler(LoggingMessageNotificationSchema, ({ params }) => {
      events.log(`${params.level}: ${textOfLog(params.data)}`)
    })
  }

  /** Resolves with the name that the server gives itself. */
  async open(): Promise<string> {
    const { transport, greetingMs } = this.#wire
    await this.#client.connect(transport, { timeout: greetingMs }).catch((error: unknown) => {
      throw new Error(this.#explain(error, greetingMs))
    })

    if (this.#wire.needsPings) void this.#watchPulse()
    return this.#client.getServerVersion()?.name ?? ''
  }

  async listTools(): Promise<unknown[]> {
    const timeout = this.#wire.greetingMs
    const tools: unknown[] = []
    let cursor: string | undefined

    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const page = await this.#client
        .request({ method: 'tools/list', params: { cursor } }, ToolPage, { timeout })
        .catch((error: unknown) => {
          if (hasCode(error, ErrorCode.MethodNotFound)) return { tools: [], nextCursor: null }
          throw new Error(this.#explain(error, timeout))
        })

      tools.push(...page.tools)
      if (!page.nextCursor) return tools
      cursor = page.nextCursor
    }
    throw new Error(`Its list of tools goes on for more than ${MOST_PAGES} pages.`)
  }

  /** Gives up after `silenceMs` with neither progress nor an answer. An abort cancels the call. */
  async call(name: string, input: JsonObject, silenceMs: number, operation?: Operation) {
    operation?.signal.throwIfAborted()
    if (this.#whyOver) throw new Error(`${this.#whyOver} Nothing was sent.`)

    // The SDK listens to a signal for ever, and would cancel a call that has long ended.
    const pending = new AbortController()
    const cancel = () => pending.abort('Stopped')
    operation?.signal.addEventListener('abort', cancel)
    this.#calls.add(pending)

    try {
      const result = await this.#request({ name, arguments: input }, pending, {
        timeout: silenceMs,
        resetTimeoutOnProgress: true,
        onprogress: (progress) => this.#onProgress(progress, operation),
      })
      checkDepth(result, 'Its answer')
      return result
    } catch (error) {
      operation?.signal.throwIfAborted()
      const message = pending.signal.reason ?? this.#explain(error, silenceMs)
      throw this.#isRefusal(error) ? new Error(message) : new ContactLost(message)
    } finally {
      operation?.signal.removeEventListener('abort', cancel)
      this.#calls.delete(pending)
    }
  }

  /** Resolves when the server's process, if it has one, is gone. */
  close(): Promise<void> {
    this.#closing ??= this.#close()
    return this.#closing
  }

  async #close(): Promise<void> {
    const isAlive = this.#whyOver === undefined
    this.#whyOver ??= 'The lab was closed.'

    if (isAlive) await Promise.race([this.#wire.takeLeave?.(), pause(LEAVE_MS)])
    await this.#client.close()
    await this.#wire.release?.()
  }

  /** The SDK would wait for ever on a stream that was cut, unless it can take that up again. */
  #request(params: JsonObject, pending: AbortController, options: RequestOptions) {
    let canResume = false
    const onresumptiontoken = () => {
      canResume = true
    }
    const onEnd = () => {
      if (!canResume && this.#calls.has(pending)) pending.abort('Its answer was cut off.')
    }

    const all = { ...options, signal: pending.signal, onresumptiontoken }
    return whenStreamEnds(onEnd, () =>
      this.#client.request({ method: 'tools/call', params }, ToolResult, all),
    )
  }

  /** A server that is blocked in a scan answers late, and is asked nothing more until it has. */
  async #watchPulse(): Promise<void> {
    for (await pause(HEARTBEAT_MS); !this.#whyOver; await pause(HEARTBEAT_MS)) {
      await this.#client.ping({ timeout: NEVER_MS }).catch((error: unknown) => {
        if (!(error instanceof McpError)) this.#lose(messageOf(error))
      })
    }
  }

  #onProgress({ progress, total, message }: Progress, operation?: Operation): void {
    if (total) operation?.progress(Math.max(0, Math.min(progress / total, 1)))
    if (message) this.#events.log(message)
  }

  #onError(error: Error): void {
    const reason = this.#wire.whyFatal(error)
    if (reason) this.#lose(reason)
    else if (!this.#whyOver && error instanceof SyntaxError) {
      this.#events.log(`It wrote something that is not MCP: ${error.message}`)
    }
  }

  #lose(reason: string): void {
    if (this.#whyOver) return
    this.#whyOver = reason

    // A call that caused this gets its own error first, which may show that it was turned away.
    setImmediate(() => {
      this.#events.onLost(reason)
      for (const call of this.#calls) call.abort(reason)
    })
  }

  /** Whether the server itself said no, so that nothing is in doubt. */
  #isRefusal(error: unknown): boolean {
    if (wasTurnedAway(error)) return true
    return error instanceof McpError && !this.#whyOver && !hasCode(error, ErrorCode.RequestTimeout)
  }

  #explain(error: unknown, waitedMs: number): string {
    if (this.#whyOver) return this.#whyOver
    if (hasCode(error, ErrorCode.RequestTimeout)) return `No answer within ${waitedMs / 1000} s.`
    if (error instanceof z.core.$ZodError) return 'Its answer is not valid MCP.'
    return startOf(messageOf(error), 1000)
  }
}

function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof McpError && error.code === code
}

/** FastMCP sends `{ msg, extra }`. */
function textOfLog(data: unknown): string {
  if (typeof data === 'string') return data
  return z.object({ msg: z.string() }).safeParse(data).data?.msg ?? JSON.stringify(data)
}

function pause(ms: number): Promise<void> {
  return sleep(ms, undefined, { ref: false })
}
