import { ORPCError } from '@orpc/server'
import type { Context, MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { InputError, messageOf } from '../../common/errors.ts'

const CODES = {
  400: 'BAD_REQUEST',
  401: 'UNAUTHORIZED',
  403: 'FORBIDDEN',
  404: 'NOT_FOUND',
  413: 'PAYLOAD_TOO_LARGE',
  500: 'INTERNAL_SERVER_ERROR',
  503: 'SERVICE_UNAVAILABLE',
} as const

/** A message that can be shown as it is: plain text, or under /rpc the error that a client throws. */
export function refuse(context: Context, status: keyof typeof CODES, message: string): Response {
  if (!context.req.path.startsWith('/rpc/')) return context.text(message, status)
  return context.json({ json: new ORPCError(CODES[status], { message }).toJSON() }, status)
}

export function refuseForError(error: Error, context: Context): Response {
  return refuse(context, error instanceof InputError ? 400 : 500, messageOf(error))
}

/** Refuses by the declared length where there is one, before any of the body is read. */
export function sizeLimit(what: string, maxSize: number): MiddlewareHandler {
  const message = `${what} is over the limit of ${maxSize / 2 ** 20} MB.`
  return bodyLimit({ maxSize, onError: (context) => refuse(context, 413, message) })
}
