import { setTimeout as sleep } from 'node:timers/promises'
import { ContactLost } from '../../../common/errors.ts'
import type { Json } from '../../../common/json.ts'
import type { Server } from '../server/server.ts'
import type { ToolCall } from '../server/server-instrument.ts'
import { inputFor } from './tool-input.ts'

/** `at` is when it was asked for, which may be before a reader who shares it came. */
export type Snapshot = { readonly value: Json; readonly at: number; readonly isFresh: boolean }

type Request = { readonly answer: Promise<Snapshot>; readonly changes: number }

/** How long a reader waits for the server while an act is under way, and otherwise. */
const BUSY_PATIENCE_MS = 250
const IDLE_PATIENCE_MS = 5000

/**
 * One read tool with its arguments, shared by the parameters that it tells of. At most one request
 * is ever out, so that polling can't pile up on a server that is blocked in a scan.
 */
export class Readout {
  readonly #server: Server
  readonly #call: ToolCall
  #request: Request | undefined
  #wait: { readonly changes: number; readonly until: number } | undefined
  #last: Snapshot | undefined
  /** How the last request ended, if badly. A slow failure must not pass for a busy server. */
  #failure: unknown

  constructor(server: Server, call: ToolCall) {
    this.#server = server
    this.#call = call
  }

  /** The server's answer, or its previous one if it is slow to give another. */
  async read(): Promise<Snapshot> {
    const { isBusy, changes } = this.#server
    const patienceMs = isBusy ? BUSY_PATIENCE_MS : IDLE_PATIENCE_MS

    // Readers share one wait, which starts anew when an act begins or ends.
    if (this.#wait?.changes !== changes || !this.#request) {
      this.#wait = { changes, until: performance.now() + patienceMs }
    }
    const waitMs = this.#wait.until - performance.now()
    if (waitMs <= 0) return this.#stale()

    return (await within(this.#answerSince(changes), waitMs)) ?? this.#stale()
  }

  /** An answer to what was asked before a move had ended can't confirm that move. */
  async #answerSince(changes: number): Promise<Snapshot> {
    const earlier = this.#request
    if (earlier && earlier.changes < changes) await earlier.answer.catch(() => undefined)

    this.#request ??= this.#ask()
    return this.#request.answer
  }

  #ask(): Request {
    const server = this.#server
    const at = Date.now()
    const answer = server
      .ask(this.#call.tool, inputFor(server, this.#call, []))
      .then(({ value }) => {
        this.#failure = undefined
        this.#last = { value: server.withoutSecrets(value), at, isFresh: true }
        return this.#last
      })
      .catch((error: unknown) => {
        this.#failure = error
        throw error
      })
      .finally(() => {
        this.#request = undefined
      })
    return { answer, changes: server.changes }
  }

  #stale(): Snapshot {
    if (this.#failure) throw this.#failure
    if (this.#last) return { ...this.#last, isFresh: false }

    const { name } = this.#server
    throw new ContactLost(`${name} is busy, and has not yet answered ${this.#call.tool}.`)
  }
}

/** Undefined if `work` takes longer. */
async function within<Result>(work: Promise<Result>, ms: number): Promise<Result | undefined> {
  const timer = new AbortController()
  const waited = sleep(ms, undefined, { signal: timer.signal })
  return Promise.race([work, waited]).finally(() => timer.abort())
}
