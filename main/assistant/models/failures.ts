import { ZodError } from 'zod'
import { messageOf } from '../../../common/errors.ts'
import { OverLimit } from '../../../common/limited-reply.ts'
import { secretHider } from '../../../common/secrets.ts'
import type { Endpoint } from './endpoint.ts'
import { ModelFailure } from './model-failure.ts'

type HttpError = Error & {
  readonly status: number | undefined
  readonly headers: Headers | undefined
  readonly code?: string | null
}

/** Both SDKs have these classes, each its own. */
export interface SdkErrors {
  readonly APIError: abstract new (...parts: never[]) => HttpError
  readonly APIConnectionError: abstract new (...parts: never[]) => { readonly name: string }
}

const LONGEST_QUOTE = 400

const ADVICE: Readonly<Record<number, string>> = {
  401: ' Check apiKey.',
  404: ' Check baseUrl and model.',
}

/** Says why a request failed. The error itself is not kept, because it may quote the key. */
export function failureOf(
  error: unknown,
  endpoint: Endpoint,
  sdk: SdkErrors,
  hasBegun: boolean,
): ModelFailure {
  const { host } = new URL(endpoint.baseUrl)
  const cause = quote(rootMessage(error), endpoint.apiKey)

  if (error instanceof sdk.APIConnectionError && !hasBegun) {
    return new ModelFailure(`Can't reach ${host} (${cause}).`, { transient: true })
  }
  if (error instanceof OverLimit) {
    return new ModelFailure(`${host} sent too much. ${error.message}`, { transient: false })
  }
  if (error instanceof ZodError || error instanceof SyntaxError) {
    return new ModelFailure(`${host} sent something other than a reply.`, { transient: true })
  }
  if (!(error instanceof sdk.APIError) || error.status === undefined) {
    return new ModelFailure(`The reply broke off (${cause}).`, { transient: true })
  }

  const { status, code, headers } = error
  const limited = status === 429 && code !== 'insufficient_quota'
  const what = limited ? `Rate limited by ${host}` : `${host} answered with an error`

  return new ModelFailure(`${what} (${cause}).${ADVICE[status] ?? ''}`, {
    transient: limited || status === 408 || status === 409 || status >= 500,
    retryAfterMs: retryAfterMs(headers?.get('retry-after')),
    refusal: status === 400 || status === 422 ? cause : undefined,
  })
}

function rootMessage(error: unknown): string {
  // A name with two addresses, such as localhost, fails once for each.
  if (error instanceof AggregateError) return rootMessage(error.errors[0])

  // Anthropic's SDK has the service's own sentence here, and all of its JSON in the message.
  const { status, apiMessage } = (error ?? {}) as { status?: number; apiMessage?: string }
  if (apiMessage) return `${status ?? ''} ${apiMessage}`.trim()

  return error instanceof Error && error.cause ? rootMessage(error.cause) : messageOf(error)
}

function quote(text: string, key: string | undefined): string {
  return secretHider([['key', key ?? '']])(text)
    .replace(/\s+/g, ' ')
    .slice(0, LONGEST_QUOTE)
    .replace(/[. ]+$/, '')
}

/** The header holds either seconds or a date. */
function retryAfterMs(header: string | null | undefined): number | undefined {
  if (!header) return undefined

  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000
  return ms > 0 ? ms : undefined
}
