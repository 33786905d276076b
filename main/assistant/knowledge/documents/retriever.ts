import { z } from 'zod'
import { firstOf } from '../../../../common/text/shorten.ts'
import { parseInput } from '../../../executor/parse-input.ts'
import type { Passage } from './passages.ts'

/** A source of passages of the user's own, such as a wiki or a vector database. */
export interface Retriever {
  /** Names it when it fails. */
  readonly name: string
  /** Gives at most `limit` passages, best first. `signal` aborts on Stop, and after 30 s. */
  search(
    query: string,
    options: { readonly limit: number; readonly signal: AbortSignal },
  ): Promise<readonly Passage[]> | readonly Passage[]
}

export function defineRetriever(retriever: Retriever): Retriever {
  return retriever
}

const LONGEST_PASSAGE = 4000

const Passages = z.array(
  z.object({
    text: z.string().transform((text) => firstOf(text, LONGEST_PASSAGE)),
    file: z.string().min(1),
    page: z.int().positive().optional(),
    line: z.int().positive().optional(),
    heading: z.string().optional(),
  }),
)

/** A module in plain JavaScript is held to the type here. */
export async function retrieve(
  retriever: Retriever,
  ...[query, options]: Parameters<Retriever['search']>
): Promise<Passage[]> {
  const passages = await retriever.search(query, options)
  return parseInput('Its result', Passages, passages).slice(0, options.limit)
}
