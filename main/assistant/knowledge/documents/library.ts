import { sep } from 'node:path'
import { systemClock } from '../../../../common/clock.ts'
import { messageOf } from '../../../../common/errors.ts'
import { unlessAborted } from '../../../../common/signals.ts'
import { MINUTE_MS } from '../../../executor/tool.ts'
import { Embedder } from '../search/embedder.ts'
import type { EmbeddingsConfig } from '../search/settings.ts'
import { type DocumentFile, surveyFolders, type Unread } from './folders.ts'
import { type IndexedFile, openPassageIndex } from './passage-index.ts'
import type { Passage } from './passages.ts'
import { openReader, type Reading, skipped } from './reader.ts'

export type FileStatus = Omit<IndexedFile, 'version'>

export type LibraryStatus = {
  readonly files: readonly FileStatus[]
  /** How many new or changed files are still to be read. */
  readonly waiting: number
}

export type Retrieved = {
  readonly passages: readonly Passage[]
  readonly warnings: readonly string[]
}

const LONGEST_READ_MS = 5 * MINUTE_MS

/** How long a search waits for new files, before it makes do with those that have been read. */
const SEARCH_WAIT_MS = 30_000

const MOST_PROBLEMS_TOLD = 5

/** A lab's folders of documents, and the index that follows them. */
export class Library {
  readonly #folders: readonly string[]
  readonly #index: ReturnType<typeof openPassageIndex>
  readonly #embedder: Embedder | undefined
  readonly #closed = new AbortController()
  #reader: ReturnType<typeof openReader> | undefined
  #refreshing: Promise<void> | undefined
  #unread: readonly Unread[] = []
  #waiting = 0

  constructor(file: string, lab: string, folders: readonly string[], config?: EmbeddingsConfig) {
    this.#folders = folders
    this.#index = openPassageIndex(file, lab)
    this.#embedder = config && new Embedder(config, this.#index, this.#closed.signal)
  }

  /** Reads what is new or changed, and forgets what is gone. */
  refresh(): Promise<void> {
    this.#refreshing ??= this.#bringUpToDate().finally(() => {
      this.#refreshing = undefined
    })
    return this.#refreshing
  }

  /** Refreshes first, for at most `waitMs`. */
  async status(waitMs: number, signal: AbortSignal = this.#closed.signal): Promise<LibraryStatus> {
    const timeout = AbortSignal.timeout(waitMs)
    await unlessAborted(this.refresh(), AbortSignal.any([signal, timeout])).catch((error) => {
      if (!timeout.aborted) throw error
    })

    const unread = this.#unread.map((file) => ({ ...file, passages: 0 }))
    const indexed = await this.#index.call('files')
    const waiting = this.#refreshing ? Math.max(this.#waiting, 1) : 0
    return { files: [...unread, ...indexed], waiting }
  }

  async search(text: string, count: number, signal: AbortSignal): Promise<Retrieved> {
    const status = await this.status(SEARCH_WAIT_MS, signal)
    const { meaning, warning } = (await this.#embedder?.understand(text, signal)) ?? {}
    const passages = await this.#index.call('search', { text, count, meaning })

    return { passages, warnings: [...warningsOf(status), ...(warning ? [warning] : [])] }
  }

  async close(): Promise<void> {
    this.#closed.abort()
    await Promise.all([this.#dismissReader(), this.#index.close()])
  }

  async #bringUpToDate(): Promise<void> {
    const { files, unread } = await surveyFolders(this.#folders, this.#closed.signal)
    const known = new Map((await this.#index.call('files')).map((file) => [file.path, file]))
    this.#unread = unread

    // A share that is down for an hour should not have to be read again afterwards.
    const present = new Set(files.map(({ path }) => path))
    for (const path of known.keys()) {
      const isOutOfReach = unread.some((folder) => path.startsWith(folder.path + sep))
      if (!present.has(path) && !isOutOfReach) await this.#index.call('remove', path)
    }

    const changed = files.filter(({ path, name, version }) => {
      return known.get(path)?.version !== version || known.get(path)?.name !== name
    })
    this.#waiting = changed.length
    for (const file of changed.toSorted((a, b) => a.size - b.size)) {
      await this.#index.call('put', file, await this.#read(file))
      this.#waiting--
    }

    await this.#dismissReader()
    void this.#embedder?.catchUp()
  }

  /** A file that hangs the reader or exhausts its memory is skipped, and the next gets a new one. */
  async #read(file: DocumentFile): Promise<Reading> {
    this.#closed.signal.throwIfAborted()
    this.#reader ??= openReader()

    try {
      const reading = this.#reader.callWithinMemory('read', file)
      return await systemClock.deadline(reading, LONGEST_READ_MS, 'Reading it')
    } catch (error) {
      await this.#dismissReader()
      return skipped(messageOf(error))
    }
  }

  async #dismissReader(): Promise<void> {
    const reader = this.#reader
    this.#reader = undefined
    await reader?.kill()
  }
}

function warningsOf({ files, waiting }: LibraryStatus): string[] {
  const problems = files.flatMap(({ name, passages, problem }) => {
    return problem ? [`${name}${passages === 0 ? ' is skipped' : ''}: ${problem}`] : []
  })
  const untold = problems.length - MOST_PROBLEMS_TOLD

  return [
    ...problems.slice(0, MOST_PROBLEMS_TOLD),
    ...(untold > 0 ? [`${untold} more like these. The console lists them under Documents.`] : []),
    ...(waiting > 0 ? [`Files are still being read (${waiting} to go). Search again soon.`] : []),
  ]
}
