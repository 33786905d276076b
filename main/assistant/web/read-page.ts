import { fetch } from 'undici'
import { z } from 'zod'
import { InputError, messageOf } from '../../../common/errors.ts'
import { limitedBytes } from '../../../common/limited-reply.ts'
import { guardedAgent } from './guard.ts'
import { MOST_DOWNLOAD_MB } from './limits.ts'
import { type Download, type Page, pageOffThread } from './page-text.ts'
import { ask, type Service } from './service.ts'
import type { ReadConfig } from './settings.ts'

const Scraped = z.object({
  markdown: z.string(),
  metadata: z.object({
    title: z.union([z.string(), z.array(z.string())]).nullish(),
    url: z.string().nullish(),
    statusCode: z.number().nullish(),
  }),
})

const FIRECRAWL: Service<URL, z.infer<typeof Scraped>> = {
  title: 'Firecrawl',
  baseUrl: 'https://api.firecrawl.dev',
  path: '/v2/scrape',
  method: 'POST',
  key: {
    variable: 'FIRECRAWL_API_KEY',
    header: 'authorization',
    prefix: 'Bearer ',
    isOptional: true,
  },
  request: ({ href }) => ({ url: href, formats: ['markdown'], onlyMainContent: true }),
  answer: z.object({ data: Scraped }).transform(({ data }) => data),
}

const HEADERS = {
  'user-agent': 'Fiducial',
  accept: 'text/html, application/xhtml+xml, text/*;q=0.9, application/pdf;q=0.9, */*;q=0.1',
}

export async function readPage(url: URL, config: ReadConfig, signal: AbortSignal): Promise<Page> {
  if (config.provider === 'direct')
    return pageOffThread(signal, await download(url, config, signal))

  // Firecrawl itself succeeds when the page that it fetched is an error.
  const { markdown, metadata } = await ask(FIRECRAWL, config, url, signal)
  const status = metadata.statusCode ?? 200
  if (status >= 400) throw new Error(`${url.href}: It answered ${status}.`)

  return { url: metadata.url ?? url.href, title: [metadata.title].flat()[0] ?? '', text: markdown }
}

async function download(url: URL, config: ReadConfig, signal: AbortSignal): Promise<Download> {
  const dispatcher = guardedAgent(config.allowPrivate)

  try {
    const response = await fetch(url, { dispatcher, signal, headers: HEADERS })
    if (!response.ok) throw new Error(`It answered ${response.status}.`)

    const type = response.headers.get('content-type') ?? 'text/html'
    return { url: response.url, type, bytes: await limitedBytes(response.body, MOST_DOWNLOAD_MB) }
  } catch (error) {
    signal.throwIfAborted()
    throw new Error(`${url.href}: ${explain(error)}`)
  } finally {
    await dispatcher.destroy()
  }
}

/** All that `fetch` itself says is that it failed. */
function explain(error: unknown): string {
  const cause = error instanceof TypeError ? error.cause : undefined
  if (cause instanceof InputError) return cause.message
  if (!(cause instanceof Error)) return messageOf(error)

  return `It can't be reached (${'code' in cause ? cause.code : cause.message}).`
}
