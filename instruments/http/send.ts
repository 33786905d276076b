/** What a reply's status says about a request. */
import type { IncomingMessage } from 'node:http'
import { ContactLost, messageOf } from '../../common/errors.ts'
import { exchange, type HttpRequest } from './exchange.ts'
import { excerptOf } from './reply.ts'

const MOST_REDIRECTS = 5

/** The request may have been carried out, and its result is somewhere else. */
const SEE_ELSEWHERE = [302, 303]
const MOVED = [301, 307, 308]

/** A gateway passed the request on, and got no good reply. */
const LOST_BEYOND_GATEWAY = [502, 504]

/** Resolves with a reply that says that the request succeeded. */
export async function send(request: HttpRequest, signal: AbortSignal, redirects = 0) {
  const reply = await exchange(request, signal)
  const { statusCode: status = 0 } = reply
  if (status >= 200 && status < 300) return reply

  if ([...SEE_ELSEWHERE, ...MOVED].includes(status)) {
    reply.destroy()
    return follow(request, reply, signal, redirects)
  }

  const message = `${request.url.host} answered ${status}. ${await excerptOf(reply)}`.trim()
  throw LOST_BEYOND_GATEWAY.includes(status) ? new ContactLost(message) : new Error(message)
}

/** Only ever with a GET, and only at the same origin, where alone the headers' secrets belong. */
async function follow(
  { method, url, headers }: HttpRequest,
  { statusCode: status = 0, headers: { location = '' } }: IncomingMessage,
  signal: AbortSignal,
  redirects: number,
): Promise<IncomingMessage> {
  const target = URL.parse(location, url.href)
  const Failure = SEE_ELSEWHERE.includes(status) ? ContactLost : Error
  const isFetchable = target?.origin === url.origin && (method === 'GET' || status === 303)

  if (!isFetchable || target.href === url.href || redirects >= MOST_REDIRECTS) {
    const where = target ? target.origin + target.pathname : 'nowhere'
    throw new Failure(`${url.host} answered ${status}, pointing to ${where}. That isn't followed.`)
  }

  return send({ method: 'GET', url: target, headers }, signal, redirects + 1).catch((error) => {
    if (signal.aborted || Failure === Error) throw error
    throw new ContactLost(
      `The request was taken, but fetching its result failed: ${messageOf(error)}`,
    )
  })
}
