import { setTimeout as sleep } from 'node:timers/promises'
import { clamp } from '../../../common/numbers.ts'
import { retryDelayMs } from '../../../common/retries.ts'
import { harmless } from '../../../common/text/harmless.ts'
import type { Store } from '../../store/store.ts'
import { News } from './news.ts'
import { post } from './post.ts'
import { slackMessage } from './slack-message.ts'

/** Slack takes one message a second. A question that is answered within it is no news, either. */
const GATHER_MS = 1000
const BACKOFF = { firstMs: GATHER_MS, longestMs: 300_000 }

/** With waits that double, about an hour's worth. */
const MOST_TRIES = 20
const ITEMS_A_MESSAGE = 20
const MOST_ITEMS = 200

interface Surroundings {
  readonly lab: string
  readonly store: Store
  isAttended(): boolean
  /** Why it isn't getting through. Empty once it does. */
  onProblem(text: string): void
}

/** Tells an absent operator the lab's news. No run ever waits for it. */
export class Webhook {
  readonly #address: string
  readonly #surroundings: Surroundings
  readonly #news: News
  readonly #closed = new AbortController()
  readonly #working: Promise<void>
  #unsent: string[] = []
  #tries = 0
  #problem = ''

  constructor(address: string, surroundings: Surroundings) {
    this.#address = address
    this.#surroundings = surroundings
    this.#news = new News(surroundings.store, surroundings.isAttended)
    this.#working = this.#work()
  }

  /** For news that is not a row. */
  tell(text: string): void {
    if (this.#unsent.length < MOST_ITEMS) this.#unsent.push(text)
  }

  /** Gives what is unsent one last try. The store must stay open until then. */
  async close(): Promise<void> {
    this.#closed.abort()
    await this.#working

    do await this.#send()
    while (this.#unsent.length > 0 && !this.#problem)

    // No console or command is following the engine any more.
    if (this.#problem) process.stderr.write(`${harmless(this.#problem)}\n`)
  }

  async #work(): Promise<void> {
    const options = { signal: this.#closed.signal, ref: false }
    let waitMs = GATHER_MS

    while (await sleep(waitMs, true, options).catch(() => false)) waitMs = await this.#send()
  }

  /** Returns how long to wait before the next message. */
  async #send(): Promise<number> {
    const { lab, store } = this.#surroundings
    for (const item of store.isOpen ? this.#news.take() : []) this.tell(item)

    const items = this.#unsent.slice(0, ITEMS_A_MESSAGE)
    if (items.length === 0) return GATHER_MS

    const failure = await post(this.#address, slackMessage(lab, items))
    this.#problem = failure ? `The webhook is not getting through: ${failure.reason}.` : ''
    this.#surroundings.onProblem(this.#problem)

    if (failure?.waitMs !== undefined && ++this.#tries < MOST_TRIES) {
      return clamp(failure.waitMs, retryDelayMs(this.#tries - 1, BACKOFF), BACKOFF.longestMs)
    }
    this.#tries = 0
    this.#unsent = this.#unsent.slice(items.length)
    return GATHER_MS
  }
}
