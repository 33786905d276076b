import { setTimeout as sleep, setImmediate as yieldThread } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { messageOf } from '../../../common/errors.ts'
import { unlessAborted } from '../../../common/signals.ts'
import type { Store } from '../../store/store.ts'
import { cursorOf, moveCursor } from '../../store/trace-tables.ts'
import { type Recorder, Rejection, type Span } from './recorder.ts'
import { spanMaker } from './span.ts'
import { type Stretch, stretchesAfter } from './stretch.ts'

const INTERVAL_MS = 500
const LONGEST_REST_MS = 30_000
const PATIENCE_MS = 10_000

/** How long closing waits for the last spans, and then for the recorder to close. */
const LAST_SPANS_MS = 1500
const CLOSE_MS = 250

const KEPT = 'Spans wait in the database, and will be sent when it works.'
const DROPPED = 'What it turns down is not sent again. An export has the whole trace.'

export interface Route {
  /** Names its cursor. */
  readonly key: string
  readonly recorder: Recorder
  readonly content: boolean
  /** Told what is wrong, and with an empty text that all is well again. */
  report(problem: string): void
}

/**
 * Follows the database's changes for one recorder. No run waits for it, and it holds one batch:
 * the database is the queue, so what a crash or a dead collector leaves unsent goes later.
 */
export class Sender {
  readonly #store: Store
  readonly #route: Route
  readonly #closing = new AbortController()
  readonly #closed = new AbortController()
  readonly #following: Promise<void>

  /** A row may change after it has ended, as a question does when its answer is used. */
  readonly #sent = new LRUCache<string, true>({ max: 5000, updateAgeOnHas: true })
  #cursor: number

  constructor(store: Store, route: Route) {
    this.#store = store
    this.#route = route
    this.#cursor = cursorOf(store, route.key)
    this.#following = this.#follow()
  }

  async close(): Promise<void> {
    this.#closing.abort()
    await unlessAborted(this.#following, AbortSignal.timeout(LAST_SPANS_MS)).catch(() => {
      this.#fail('It had not taken them when Fiducial closed', KEPT)
    })
    this.#closed.abort()

    const closing = (async () => this.#route.recorder.close?.())()
    const failed = closing.catch((error) => this.#fail(messageOf(error), 'It was closing.'))
    await Promise.race([failed, sleep(CLOSE_MS)])
  }

  async #follow(): Promise<void> {
    const { signal } = this.#closing
    let rest = INTERVAL_MS

    for (let isLast = false; !isLast && !this.#closed.signal.aborted; ) {
      await sleep(rest, undefined, { signal }).catch(() => {})
      isLast = signal.aborted

      try {
        await this.#catchUp()
        rest = INTERVAL_MS
      } catch (error) {
        if (!this.#closed.signal.aborted) this.#fail(messageOf(error), KEPT)
        rest = Math.min(2 * rest, LONGEST_REST_MS)
      }
    }
  }

  /** Goes no further than the present, so that a fast run is sent in few batches. */
  async #catchUp(): Promise<void> {
    const present = this.#store.seq

    while (this.#cursor < present) {
      const { seq, stretches } = stretchesAfter(this.#store, this.#cursor)
      const fresh = stretches.filter((it) => it.endedAt !== null && !this.#sent.has(endingOf(it)))

      if (fresh.length > 0) {
        await this.#send(fresh.map(spanMaker(this.#store, this.#route)))
        for (const stretch of fresh) this.#sent.set(endingOf(stretch), true)
        moveCursor(this.#store, this.#route.key, seq)
      }
      this.#cursor = seq

      await yieldThread()
      this.#closed.signal.throwIfAborted()
    }
  }

  async #send(spans: readonly Span[]): Promise<void> {
    const { signal } = this.#closed
    const slow = `It has not answered in ${PATIENCE_MS / 1000} s`
    const timer = setTimeout(() => this.#fail(slow, KEPT), PATIENCE_MS)

    try {
      await unlessAborted(Promise.resolve(this.#route.recorder.record(spans, { signal })), signal)
      this.#route.report('')
    } catch (error) {
      if (!(error instanceof Rejection)) throw error
      this.#fail(error.message, DROPPED)
    } finally {
      clearTimeout(timer)
    }
  }

  #fail(reason: string, outlook: string): void {
    const { recorder, report } = this.#route
    const why = reason.replace(/[\p{Cc}\p{Cf}]+/gu, ' ').replace(/[. ]*$/, '.')
    report(`Traces are not reaching ${recorder.name}: ${why} ${outlook} Runs are not affected.`)
  }
}

function endingOf({ kind, row, endedAt }: Stretch): string {
  return `${kind} ${row.id} ${endedAt}`
}
