import { messageOf } from '../../../../common/errors.ts'
import { unlessAborted } from '../../../../common/signals.ts'
import { mergeRankings } from '../search/merge.ts'
import { rerank } from '../search/services.ts'
import type { ServiceConfig } from '../search/settings.ts'
import type { Library, Retrieved } from './library.ts'
import { citationOf, type Passage } from './passages.ts'
import { type Retriever, retrieve } from './retriever.ts'

export type DocumentSources = {
  readonly library: Library | undefined
  readonly retrievers: readonly Retriever[]
  readonly reranker: ServiceConfig | undefined
}

export type Hit = Passage & { readonly cite: string }

export type Hits = { readonly hits: readonly Hit[]; readonly warnings: readonly string[] }

/** How many passages a reranker gets to choose from. */
const SHORTLIST = 30
const RERANK_SECONDS = 15
const RETRIEVER_SECONDS = 30

/** Asks every source. One that fails is reported, and the others still answer. */
export async function searchDocuments(
  { library, retrievers, reranker }: DocumentSources,
  { query, limit }: { readonly query: string; readonly limit: number },
  signal: AbortSignal,
): Promise<Hits> {
  const count = reranker ? SHORTLIST : limit
  const answers = await Promise.all([
    ...(library ? [library.search(query, count, signal).catch(failureOf('The index'))] : []),
    ...retrievers.map((each) => ask(each, query, count, signal).catch(failureOf(each.name))),
  ])

  const warnings = answers.flatMap((answer) => answer.warnings)
  let passages = mergeRankings(answers.map((answer) => answer.passages)).slice(0, count)

  if (reranker && passages.length > 1) {
    try {
      const patience = { signal, seconds: RERANK_SECONDS }
      passages = await rerank(reranker, { query, items: passages, count: limit }, patience)
    } catch (error) {
      warnings.push(`Not reranked, since ${reranker.model} failed. ${messageOf(error)}`)
    }
  }

  signal.throwIfAborted()
  const hits = passages.slice(0, limit).map((each) => ({ cite: citationOf(each), ...each }))
  return { hits, warnings }
}

async function ask(retriever: Retriever, query: string, limit: number, stopped: AbortSignal) {
  const signal = AbortSignal.any([stopped, AbortSignal.timeout(RETRIEVER_SECONDS * 1000)])
  const passages = await unlessAborted(retrieve(retriever, query, { limit, signal }), signal)
  return { passages, warnings: [] }
}

function failureOf(source: string) {
  return (error: unknown): Retrieved => {
    return { passages: [], warnings: [`${source} could not be searched. ${messageOf(error)}`] }
  }
}
