import { messageOf } from '../../../../common/errors.ts'
import { unlessAborted } from '../../../../common/signals.ts'
import type { OwnThread } from './own-thread.ts'
import type { SearchIndex } from './search-index.ts'
import { embed } from './services.ts'
import type { EmbeddingsConfig } from './settings.ts'
import type { Meaning } from './vector-search.ts'

/** With no `meaning`, the search is by words alone. A `warning` says what it is missing. */
export type Understanding = { readonly meaning?: Meaning; readonly warning?: string }

const BATCH = 32
const QUERY_SECONDS = 5
const BATCH_SECONDS = 120

/** How long a search waits for entries that are not yet embedded. */
const CATCH_UP_MS = 2000

/** A server that has kept a search waiting in vain is left alone for this long. */
const REST_MS = 60_000

/** Keeps an index's vectors up to date in the background, and embeds its queries. */
export class Embedder {
  readonly #config: EmbeddingsConfig
  readonly #index: OwnThread<SearchIndex>
  readonly #closed: AbortSignal
  #catchingUp: Promise<string | undefined> | undefined
  #resting: { until: number; warning: string } | undefined

  constructor(config: EmbeddingsConfig, index: OwnThread<SearchIndex>, closed: AbortSignal) {
    this.#config = config
    this.#index = index
    this.#closed = closed
  }

  /** Never rejects: it resolves with what went wrong, if anything did. */
  catchUp(): Promise<string | undefined> {
    this.#catchingUp ??= this.#embedAll()
      .then(() => undefined, messageOf)
      .finally(() => {
        this.#catchingUp = undefined
      })
    return this.#catchingUp
  }

  /** Rejects only if `signal` aborts. */
  async understand(query: string, signal: AbortSignal): Promise<Understanding> {
    const { model, minSimilarity } = this.#config
    if (this.#resting && performance.now() < this.#resting.until) {
      return { warning: this.#resting.warning }
    }

    const began = performance.now()
    try {
      const [vector] = await embed(this.#config, [query], { signal, seconds: QUERY_SECONDS })
      const warning = await this.#backlog(signal)
      return { meaning: vector && { model, vector, minSimilarity }, warning }
    } catch (error) {
      signal.throwIfAborted()
      const warning = `Searched by words only, since ${model} failed. ${messageOf(error)}`
      const wasSlow = performance.now() - began > CATCH_UP_MS
      if (wasSlow) this.#resting = { until: performance.now() + REST_MS, warning }
      return { warning }
    }
  }

  async #backlog(signal: AbortSignal): Promise<string | undefined> {
    const patience = AbortSignal.any([signal, AbortSignal.timeout(CATCH_UP_MS)])
    const why = await unlessAborted(this.catchUp(), patience).catch(() => 'It is still at work.')

    signal.throwIfAborted()
    return why && `What ${this.#config.model} has not embedded was searched by words only. ${why}`
  }

  async #embedAll(): Promise<void> {
    const { model } = this.#config
    const patience = { signal: this.#closed, seconds: BATCH_SECONDS }

    for (;;) {
      const entries = await this.#index.call('unembedded', model, BATCH)
      if (entries.length === 0) return

      const texts = entries.map(({ text }) => text)
      const vectors = await embed(this.#config, texts, patience)
      const embedded = entries.flatMap((entry, position) => {
        const vector = vectors[position]
        return vector ? [{ ...entry, vector }] : []
      })
      await this.#index.call('keepVectors', model, embedded)
    }
  }
}
