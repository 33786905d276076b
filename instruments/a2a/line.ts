import { Agent, fetch } from 'undici'
import { messageOf } from '../../common/errors.ts'
import { limitedReply } from '../../common/limited-reply.ts'
import { type Hide, secretHider } from '../../common/secrets.ts'

const REPLY_LIMITS = { messageMb: 100, wholeMb: 100 }

/** With these, no connection was made. */
const NO_CONNECTION = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|SIGNATURE/

/** The agent never took the request up, so there is no doubt about it. */
export class NotDelivered extends Error {}

/** HTTP to one origin, which alone gets the token, whatever a card or a redirect says. */
export class Line {
  readonly origin: string
  /** Takes the last token used out of a text. */
  hide: Hide = (text) => text
  readonly #token: () => Promise<string | undefined>

  /** Node's own fetch gives up after five silent minutes, and an approval may take longer. */
  readonly #dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 })

  constructor(url: string, token: () => Promise<string | undefined>) {
    this.origin = new URL(url).origin
    this.#token = token
  }

  readonly fetch = async (url: unknown, init: RequestInit = {}): Promise<Response> => {
    const target = new URL(String(url))
    if (target.origin !== this.origin) {
      throw new NotDelivered(`${target.origin} is not the address in the lab file.`)
    }

    const headers = { ...Object.fromEntries(new Headers(init.headers)), ...(await this.#pass()) }
    const request = { ...(init as object), headers, dispatcher: this.#dispatcher }
    const response = await fetch(target, { ...request, redirect: 'manual' }).catch((error) => {
      throw this.#explain(error)
    })

    const refusal = refusalFor(response.status)
    if (!refusal) return limitedReply(response as Response, REPLY_LIMITS)

    await response.body?.cancel()
    throw new NotDelivered(`${target.href} ${refusal} (HTTP ${response.status}).`)
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy()
  }

  async #pass(): Promise<Record<string, string>> {
    const token = await this.#token().catch((error: unknown) => {
      throw new NotDelivered(messageOf(error))
    })
    if (!token) return {}

    this.hide = secretHider([['token', token]])
    return { authorization: `Bearer ${token}` }
  }

  #explain(error: Error): Error {
    const code = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? ''
    if (NO_CONNECTION.test(code)) return new NotDelivered(`Can't reach ${this.origin}: ${code}.`)
    return error.cause instanceof Error ? error.cause : error
  }
}

function refusalFor(status: number): string | undefined {
  if (status >= 300 && status < 400) return 'redirects, and no redirect is followed'
  if (status === 401 || status === 403) return 'refuses this lab. Check the token'
  if (status === 404) return 'is not there'
  if (status === 413) return 'takes no message of this size'
  return status === 429 ? 'is too busy' : undefined
}
