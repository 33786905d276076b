/** One request to a search service or to Firecrawl. */
import type { z } from 'zod'
import { messageOf } from '../../../common/errors.ts'
import type { JsonObject } from '../../../common/json.ts'
import { limitedBytes } from '../../../common/limited-reply.ts'
import { secretHider, startOf } from '../../../common/secrets.ts'
import { MOST_DOWNLOAD_MB } from './limits.ts'

export interface Service<Question, Answer> {
  readonly title: string
  readonly baseUrl: string
  readonly path: string
  /** A GET carries its request in the query, and a POST as JSON. */
  readonly method: 'GET' | 'POST'
  /** Where its key is usually kept, and how it is sent. */
  readonly key?: {
    readonly variable: string
    readonly header: string
    readonly prefix?: string
    readonly isOptional?: boolean
  }
  request(question: Question): JsonObject
  readonly answer: z.ZodType<Answer>
}

type Account = { readonly apiKey?: string | undefined; readonly baseUrl?: string | undefined }

/** Its errors are sentences, and never hold the key. */
export async function ask<Question, Answer>(
  service: Service<Question, Answer>,
  account: Account,
  question: Question,
  signal: AbortSignal,
): Promise<Answer> {
  const { title, method, key: keying } = service
  const key = (account.apiKey ?? (keying && process.env[keying.variable]) ?? '').trim()
  if (keying && !keying.isOptional && !key) {
    throw new Error(`${title} needs a key. Set ${keying.variable}, or apiKey in the lab file.`)
  }

  const request = service.request(question)
  const url = new URL(account.baseUrl ?? service.baseUrl)
  url.pathname = url.pathname.replace(/\/+$/, '') + service.path
  for (const [name, value] of method === 'GET' ? Object.entries(request) : []) {
    url.searchParams.set(name, String(value))
  }

  try {
    const response = await fetch(url, {
      method,
      headers: {
        ...(method === 'POST' && { 'content-type': 'application/json' }),
        ...(keying && key && { [keying.header]: (keying.prefix ?? '') + key }),
      },
      body: method === 'POST' ? JSON.stringify(request) : null,
      redirect: 'manual', // Following one would hand the key to another host.
      signal,
    })
    const text = new TextDecoder().decode(await limitedBytes(response.body, MOST_DOWNLOAD_MB))
    if (!response.ok) throw new Error(`It answered ${response.status}. ${text}`)

    return understand(text, service.answer)
  } catch (error) {
    signal.throwIfAborted()
    const problem = error instanceof TypeError ? `${url.host} can't be reached.` : messageOf(error)
    throw new Error(`${title}: ${startOf(secretHider([['key', key]])(problem).trim(), 300)}`)
  }
}

function understand<Answer>(text: string, schema: z.ZodType<Answer>): Answer {
  try {
    return schema.parse(JSON.parse(text))
  } catch {
    throw new Error(`Its answer can't be understood. ${text}`)
  }
}
