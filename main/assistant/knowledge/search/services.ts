/** The two requests that a search may make of a model's server. */
import { z } from 'zod'
import { messageOf } from '../../../../common/errors.ts'
import { limitedBytes } from '../../../../common/limited-reply.ts'
import { secretHider, startOf } from '../../../../common/secrets.ts'
import { firstOf } from '../../../../common/text/shorten.ts'
import type { ServiceConfig } from './settings.ts'

export type Patience = { readonly signal: AbortSignal; readonly seconds: number }

/** About the 512 tokens that the smallest models take. */
const MOST_CHARACTERS = 2000

const MOST_REPLY_MB = 32

const Embeddings = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1) })),
})

const Ranking = z.object({
  results: z.array(z.object({ index: z.int(), relevance_score: z.number() })),
})

/** OpenAI's `/embeddings`. Gives a vector of length 1 for each text, in their order. */
export async function embed(service: ServiceConfig, texts: readonly string[], patience: Patience) {
  const request = { input: texts.map((text) => firstOf(text, MOST_CHARACTERS)) }
  const { data } = await post(service, 'embeddings', request, Embeddings, patience)
  if (data.length !== texts.length) {
    throw new Error(`It gave ${data.length} vectors for ${texts.length} texts.`)
  }

  const inOrder = data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0))
  return inOrder.map(({ embedding }) => {
    const length = Math.hypot(...embedding) || 1
    return Float32Array.from(embedding, (value) => value / length)
  })
}

/** The `/rerank` that Cohere, Jina and vLLM share. Gives the best `count` items, best first. */
export async function rerank<Item extends { readonly text: string }>(
  service: ServiceConfig,
  { query, items, count }: { query: string; items: readonly Item[]; count: number },
  patience: Patience,
): Promise<Item[]> {
  const documents = items.map(({ text }) => firstOf(text, MOST_CHARACTERS))
  const request = { query, documents, top_n: Math.min(count, items.length) }
  const { results } = await post(service, 'rerank', request, Ranking, patience)

  const ranked = results
    .toSorted((a, b) => b.relevance_score - a.relevance_score)
    .flatMap(({ index }) => items[index] ?? [])
  if (ranked.length === 0) throw new Error('It ranked none of the passages.')
  return ranked.slice(0, count)
}

/** Its errors are sentences, and never hold the key. */
async function post<Reply>(
  { baseUrl, model, apiKey }: ServiceConfig,
  route: string,
  request: object,
  schema: z.ZodType<Reply>,
  { signal, seconds }: Patience,
): Promise<Reply> {
  const key = apiKey?.trim() ?? ''
  const hide = secretHider([['key', key]])
  const timeout = AbortSignal.timeout(seconds * 1000)
  const url = new URL(baseUrl)
  url.pathname = `${url.pathname.replace(/\/+$/, '')}/${route}`

  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(key && { authorization: `Bearer ${key}` }),
      },
      body: JSON.stringify({ model, ...request }),
      signal: AbortSignal.any([signal, timeout]),
    })
    const text = new TextDecoder().decode(await limitedBytes(response.body, MOST_REPLY_MB))
    if (!response.ok) throw new Error(`It answered ${response.status}: ${text}`)

    const reply = schema.safeParse(jsonIn(text))
    if (!reply.success) throw new Error(`Its answer is not that of a /${route} route.`)
    return reply.data
  } catch (error) {
    if (timeout.aborted) throw new Error(`${url.host} gave no answer within ${seconds} s.`)
    if (error instanceof TypeError) throw new Error(`${url.host} can't be reached.`)
    throw new Error(startOf(hide(messageOf(error)), 200))
  }
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
