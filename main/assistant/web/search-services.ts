import { z } from 'zod'
import type { Service } from './service.ts'
import type { SearchConfig } from './settings.ts'

export type Hit = { readonly title: string; readonly url: string; readonly snippet: string }

type Search = { readonly query: string; readonly limit: number }

const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? '')

const Linked = z
  .object({ title: Text, link: z.string(), snippet: Text })
  .transform(({ title, link, snippet }) => ({ title, url: link, snippet }))

const TavilyHit = z
  .object({ title: Text, url: z.string(), content: Text })
  .transform(({ title, url, content }) => ({ title, url, snippet: content }))

const Topic = z.object({ FirstURL: Text, Text })

/** A summary, then official sites, then related topics, some of them in groups. */
const InstantAnswer = z
  .object({
    Heading: Text,
    AbstractText: Text,
    AbstractURL: Text,
    Results: z.array(Topic).default([]),
    RelatedTopics: z.array(Topic.extend({ Topics: z.array(Topic).optional() })),
  })
  .transform(({ Heading, AbstractText, AbstractURL, Results, RelatedTopics }) => {
    const topics = [...Results, ...RelatedTopics.flatMap((topic) => topic.Topics ?? [topic])]
    return [
      { title: Heading, url: AbstractURL, snippet: AbstractText },
      ...topics.map((topic) => ({ title: '', url: topic.FirstURL, snippet: topic.Text })),
    ].filter(({ url, snippet }) => url && snippet)
  })

export const SEARCH_SERVICES: Record<SearchConfig['provider'], Service<Search, Hit[]>> = {
  tavily: {
    title: 'Tavily',
    baseUrl: 'https://api.tavily.com',
    path: '/search',
    method: 'POST',
    key: { variable: 'TAVILY_API_KEY', header: 'authorization', prefix: 'Bearer ' },
    request: ({ query, limit }) => ({ query, max_results: limit }),
    answer: z.object({ results: z.array(TavilyHit) }).transform(({ results }) => results),
  },
  serper: {
    title: 'Serper',
    baseUrl: 'https://google.serper.dev',
    path: '/search',
    method: 'POST',
    key: { variable: 'SERPER_API_KEY', header: 'x-api-key' },
    request: ({ query, limit }) => ({ q: query, num: limit }),
    answer: z.object({ organic: z.array(Linked) }).transform(({ organic }) => organic),
  },
  duckduckgo: {
    title: 'DuckDuckGo',
    baseUrl: 'https://api.duckduckgo.com',
    path: '/',
    method: 'GET',
    request: ({ query }) => ({
      q: query,
      format: 'json',
      no_html: 1,
      no_redirect: 1,
      t: 'fiducial',
    }),
    answer: InstantAnswer,
  },
}
