import { z } from 'zod'
import { startOf } from '../../../common/secrets.ts'
import { defineTool, type Tool } from '../../executor/tool.ts'
import { WEB_TIMEOUT_MS } from './limits.ts'
import { SEARCH_SERVICES } from './search-services.ts'
import { ask } from './service.ts'
import type { ReadConfig, SearchConfig, WebConfig } from './settings.ts'

const LONGEST_SNIPPET = 1000
const PART_CHARACTERS = 12_000

const PageAddress = z
  .string()
  .trim()
  .max(2000)
  .refine((text) => /^https?:$/.test(URL.parse(text)?.protocol ?? ''), {
    error: 'must be an address that begins with http:// or https://',
  })
  .refine((text) => !URL.parse(text)?.username && !URL.parse(text)?.password, {
    error: 'may not hold a user or a password',
  })

/** Only those that the lab file configures. */
export function webTools({ search, read }: WebConfig): Tool[] {
  return [...(search ? [searchTool(search)] : []), ...(read ? [readTool(read)] : [])]
}

function searchTool(config: SearchConfig): Tool {
  const { provider } = config

  return defineTool({
    name: 'web.search',
    description:
      provider === 'duckduckgo'
        ? 'Looks up a summary of a well-known topic. Give its name: a question finds nothing.'
        : 'Searches the web. Cite the address of what you use.',
    effect: 'read',
    instruments: [],
    input: z.strictObject({
      query: z.string().trim().min(1, 'is empty').max(400),
      limit: z.int().min(1).max(10).default(5),
    }),

    plan: async (input) => ({
      sent: input,
      summary: `Search the web for “${input.query}”`,
      moves: [],
      timeoutMs: WEB_TIMEOUT_MS,
      async run({ signal }) {
        const found = await ask(SEARCH_SERVICES[provider], config, input, signal)
        const hits = found.slice(0, input.limit)
        return {
          hits: hits.map((hit) => ({ ...hit, snippet: startOf(hit.snippet, LONGEST_SNIPPET) })),
        }
      },
    }),
  })
}

function readTool(config: ReadConfig): Tool {
  return defineTool({
    name: 'web.read',
    description: "Reads a web page or PDF as text. For more, give the result's `next` as `offset`.",
    effect: 'read',
    instruments: [],
    input: z.strictObject({ url: PageAddress, offset: z.int().min(0).default(0) }),

    async plan(input) {
      const url = new URL(input.url)
      const { checkHost } = await import('./guard.ts')
      await checkHost(url, config.allowPrivate)

      return {
        sent: input,
        summary: `Read ${url.href}`,
        moves: [],
        timeoutMs: WEB_TIMEOUT_MS,
        async run({ signal }) {
          const { readPage } = await import('./read-page.ts')
          const page = await readPage(url, config, signal)
          const end = input.offset + PART_CHARACTERS
          const text = page.text.slice(input.offset, end).toWellFormed()
          return { ...page, text, next: end < page.text.length ? end : null }
        },
      }
    },
  })
}
