import { setImmediate as yieldThread } from 'node:timers/promises'
import { foldForSearch, passageAt } from '../../common/text/search-text.ts'
import type { Store } from './store.ts'

/** Which of the words were written in a run, and the first passage that has one. */
export type Mention = { readonly run: number; readonly words: string[]; readonly passage: string }

type Written = { readonly run: number; readonly text: string }

/** Bounds the time for which a search holds the engine's thread. */
const BATCH_ROWS = 500

const IS_SAID = `(body ->> 'role' IN ('user', 'assistant') OR body ->> 'forOperator')`
const ANSWERED = `coalesce(answer ->> 'text', answer ->> 'reason')`
const IS_IN_WORDS = `(body ->> 'kind' = 'text' OR ${ANSWERED} IS NOT NULL)`

const SOURCES = [
  { table: 'remarks', text: 'text', only: 'true' },
  { table: 'checkpoints', text: 'name', only: 'name IS NOT NULL' },
  { table: 'messages', text: `body ->> 'text'`, only: IS_SAID },
  { table: 'inbox', text: 'text', only: 'NOT delivered' },
  { table: 'questions', text: `concat_ws(' ', text, ${ANSWERED})`, only: IS_IN_WORDS },
]

/** Looks through notes, the names of checkpoints and what was said, asked and answered. */
export async function findMentions(
  store: Store,
  words: readonly string[],
  signal?: AbortSignal,
): Promise<Mention[]> {
  const mentions = new Map<number, Mention>()

  for await (const batch of batchesOfText(store)) {
    signal?.throwIfAborted()

    for (const { run, text } of batch) {
      const folded = foldForSearch(text)
      for (const word of words) {
        const index = folded.indexOf(foldForSearch(word))
        if (index < 0) continue

        const mention = mentions.get(run) ?? { run, words: [], passage: passageAt(text, index) }
        if (!mention.words.includes(word)) mention.words.push(word)
        mentions.set(run, mention)
      }
    }
  }
  return [...mentions.values()]
}

async function* batchesOfText(store: Store): AsyncGenerator<Written[]> {
  for (const { table, text, only } of SOURCES) {
    const last = store.sql<{ id: number | null }>(`SELECT max(id) AS id FROM ${table}`).get()?.id
    const select = store.sql<Written>(
      `SELECT run, ${text} AS text FROM ${table} WHERE id > ? AND id <= ? AND ${only}`,
    )

    for (let after = 0; after < (last ?? 0); after += BATCH_ROWS) {
      yield select.all(after, after + BATCH_ROWS)
      await yieldThread()
    }
  }
}
