/** One HTTP request, sent once. Unlike `fetch`, it knows whether a failed one had left. */
import { type IncomingMessage, request as plainRequest } from 'node:http'
import { request as secureRequest } from 'node:https'
import { ContactLost } from '../../common/errors.ts'

const CONNECT_MS = 5000

export interface HttpRequest {
  readonly method: string
  readonly url: URL
  readonly headers: Readonly<Record<string, string>>
  readonly body?: string
}

/** Resolves when the reply's headers have come. `signal` also ends the reading of its body. */
export function exchange(request: HttpRequest, signal: AbortSignal): Promise<IncomingMessage> {
  const { method, url, body } = request
  const isSecure = url.protocol === 'https:'
  const length = body === undefined ? {} : { 'Content-Length': Buffer.byteLength(body) }
  const headers = { ...request.headers, ...length }
  signal.throwIfAborted()

  return new Promise((resolve, reject) => {
    // A connection of its own: on a kept one that has gone stale, every failure would be a doubt.
    const send = isSecure ? secureRequest : plainRequest
    const outgoing = send(url, { method, headers, signal, agent: false }, resolve)
    const patience = setTimeout(() => outgoing.destroy(new Error('no answer')), CONNECT_MS)
    let isConnected = false

    outgoing.on('socket', (socket) => {
      socket.once(isSecure ? 'secureConnect' : 'connect', () => {
        isConnected = true
        clearTimeout(patience)
      })
    })
    outgoing.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      const cause = code ?? message
      clearTimeout(patience)

      if (signal.aborted) reject(signal.reason)
      else if (isConnected) reject(new ContactLost(`${url.host} gave no reply (${cause}).`))
      else reject(new Error(`Can't connect to ${url.host} (${cause}). Nothing was sent.`))
    })
    outgoing.end(body)
  })
}
