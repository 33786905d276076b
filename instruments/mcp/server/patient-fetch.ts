import { AsyncLocalStorage } from 'node:async_hooks'
import { limitedReply } from '../../../common/limited-reply.ts'

type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>

/** Time for the last of a stream to be parsed. */
const DRAIN_MS = 1000

const REPLY_LIMITS = { messageMb: 256 }

const watchers = new AsyncLocalStorage<() => void>()

/** Node's own fetch gives up after five silent minutes, and a scan may take hours. */
export async function patientFetch(): Promise<{ fetch: Fetch; release(): Promise<void> }> {
  const undici = await import('undici')
  const dispatcher = new undici.Agent({ headersTimeout: 0, bodyTimeout: 0 })
  const fetch = (url: string | URL, init?: object) => undici.fetch(url, { ...init, dispatcher })

  return {
    release: () => dispatcher.destroy(),

    async fetch(url, init) {
      const onEnd = watchers.getStore()
      const response = limitedReply((await fetch(url, init)) as Response, REPLY_LIMITS)
      const isStream = response.headers.get('content-type')?.includes('text/event-stream')
      return onEnd && isStream && init?.method === 'POST' ? watched(response, onEnd) : response
    },
  }
}

/** Calls `onEnd` once the stream that answers what `send` posts has ended, well or badly. */
export function whenStreamEnds<Result>(onEnd: () => void, send: () => Result): Result {
  return watchers.run(onEnd, send)
}

function watched(response: Response, onEnd: () => void): Response {
  const { readable, writable } = new TransformStream()
  const ended = () => void setTimeout(onEnd, DRAIN_MS).unref()

  response.body?.pipeTo(writable).then(ended, ended)
  return new Response(readable, response)
}
