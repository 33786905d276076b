import { existsSync } from 'node:fs'
import { messageOf } from '../../../../common/errors.ts'
import { unlessAborted } from '../../../../common/signals.ts'
import type { AskAside } from '../../effects/ask-aside.ts'
import { Embedder } from '../search/embedder.ts'
import type { Query } from '../search/search-index.ts'
import type { EmbeddingsConfig } from '../search/settings.ts'
import { proposeFiling } from './filing.ts'
import { type Filing, type Namespace, type Note, openNoteIndex } from './note-index.ts'

export type Saved = { readonly id: number; readonly warning?: string } & Partial<Filing>

/** `warning` says how the search fell short, as when the embedding model is down. */
export type Found = { readonly notes: readonly Note[]; readonly warning?: string | undefined }

export type Listing = Found & {
  readonly namespace: string
  readonly total: number
  /** The notebook's other namespaces. */
  readonly others: readonly Namespace[]
}

const NOTES_COMPARED = 8

/** A lab's notes. Nothing is opened, and no thread started, until there is a notebook to read. */
export class Memory {
  readonly #file: string
  readonly #namespace: string
  readonly #index: ReturnType<typeof openNoteIndex>
  readonly #embedder: Embedder | undefined
  readonly #closed = new AbortController()

  constructor(file: string, namespace: string, embeddings?: EmbeddingsConfig) {
    const index = openNoteIndex(file, namespace)

    this.#file = file
    this.#namespace = namespace
    this.#index = index
    this.#embedder = embeddings && new Embedder(embeddings, index, this.#closed.signal)
  }

  /** The note is on the disk before any model hears of it, and stays whatever the model does. */
  async save(text: string, signal: AbortSignal, ask?: AskAside): Promise<Saved> {
    const { id, isNew } = await this.#index.call('save', text)
    if (!isNew) return { id }

    try {
      return { id, ...(ask && (await this.#fileNote({ id, text }, signal, ask))) }
    } catch (error) {
      const why = signal.aborted ? 'It was stopped.' : messageOf(error)
      return { id, warning: `The note is saved, but without keywords or links. ${why}` }
    } finally {
      void this.#embedder?.catchUp()
    }
  }

  async search(
    query: Omit<Query, 'meaning'>,
    signal: AbortSignal = this.#closed.signal,
  ): Promise<Found> {
    if (!existsSync(this.#file) || !query.text.trim()) return { notes: [] }

    const { meaning, warning } = (await this.#embedder?.understand(query.text, signal)) ?? {}
    const notes = await unlessAborted(this.#index.call('search', { ...query, meaning }), signal)
    return { notes, warning }
  }

  /** The notes that bear on a message. Those linked to the best one fill any room that is left. */
  async recall(text: string, count: number, signal: AbortSignal): Promise<Found> {
    const { notes, warning } = await this.search({ text, count, reach: 'narrow' }, signal)
    const links = notes[0]?.links.filter((link) => !notes.some(({ id }) => id === link)) ?? []
    const linked = links.length > 0 ? await this.#index.call('byIds', links) : []

    const current = linked.filter(({ supersededBy }) => supersededBy === null)
    return { notes: [...notes, ...current].slice(0, count), warning }
  }

  /** For the operator: the newest notes, outdated ones too, or a search. `#12` is note 12. */
  async list(text: string, count: number): Promise<Listing> {
    const namespace = this.#namespace
    if (!existsSync(this.#file)) return { namespace, total: 0, others: [], notes: [] }

    const all = await this.#index.call('namespaces')
    const total = all.find(({ name }) => name === namespace)?.notes ?? 0
    const others = all.filter(({ name }) => name !== namespace)
    return { namespace, total, others, ...(await this.#listed(text.trim(), count)) }
  }

  edit(id: number, text: string): Promise<void> {
    return this.#index.call('edit', id, text)
  }

  restore(id: number): Promise<void> {
    return this.#index.call('restore', id)
  }

  delete(id: number): Promise<void> {
    return this.#index.call('delete', id)
  }

  adopt(namespace: string): Promise<void> {
    return this.#index.call('adopt', namespace)
  }

  close(): Promise<void> {
    this.#closed.abort()
    return this.#index.close()
  }

  async #listed(text: string, count: number): Promise<Found> {
    if (!text) return { notes: await this.#index.call('newest', count) }
    if (!/^#\d+$/.test(text)) return this.search({ text, count })
    return { notes: await this.#index.call('byIds', [Number(text.slice(1))]) }
  }

  async #fileNote({ id, text }: Pick<Note, 'id' | 'text'>, signal: AbortSignal, ask: AskAside) {
    const { notes } = await this.search({ text, count: NOTES_COMPARED + 1, reach: 'wide' }, signal)
    const earlier = notes.filter((note) => note.id < id)

    const filing = await unlessAborted(proposeFiling(ask, text, earlier), signal)
    await this.#index.call('file', id, filing)
    return filing
  }
}
