/** From a tool's declared arguments to its schema, and from their values to a request. */
import { z } from 'zod'
import type { JsonObject } from '../../common/json.ts'
import type { HttpRequest } from './exchange.ts'
import { type Argument, type Endpoint, type HttpOptions, PLACEHOLDER, placeOf } from './options.ts'

/** Some servers decode a path before they route it, so encoding these would not be enough. */
const LEAVES_ITS_SEGMENT = /^\.*$|[/\\]/

const Segment = z.string().refine((text) => !LEAVES_ITS_SEGMENT.test(text), {
  error: "is part of the path, so it can't be empty, be only dots or hold a slash",
})

export function inputOf(endpoint: Endpoint): z.ZodType<JsonObject> {
  const members = Object.entries(endpoint.arguments).map(([name, argument]) => {
    const bare = schemaOf(argument, placeOf(endpoint, name) === 'path')
    const described = argument.description ? bare.describe(argument.description) : bare
    return [name, argument.optional ? described.optional() : described] as const
  })
  return z.strictObject(Object.fromEntries(members))
}

export function requestOf(
  options: HttpOptions,
  endpoint: Endpoint,
  input: JsonObject,
): HttpRequest {
  const { method } = endpoint
  const placedIn = (place: string) => (name: string) => placeOf(endpoint, name) === place
  const given = Object.keys(input).filter((name) => input[name] !== undefined)
  const encoded = (name: string) => encodeURIComponent(String(input[name]))

  const path = endpoint.path.replace(PLACEHOLDER, (_, name: string) => encoded(name))
  const url = new URL(options.baseUrl.replace(/\/+$/, '') + path)
  const query = given.filter(placedIn('query')).map((name) => `${name}=${encoded(name)}`)
  url.search = [url.search.slice(1), ...query].filter(Boolean).join('&')

  if (!Object.keys(endpoint.arguments).some(placedIn('body'))) {
    return { method, url, headers: options.headers }
  }

  const members = given.filter(placedIn('body')).map((name) => [name, input[name]])
  const headers = { 'Content-Type': 'application/json', ...options.headers }
  return { method, url, headers, body: JSON.stringify(Object.fromEntries(members)) }
}

function schemaOf({ type, values }: Argument, isInPath: boolean) {
  if (values) return z.enum(values)

  const string = isInPath ? Segment : z.string()
  return { number: z.number(), integer: z.int(), boolean: z.boolean(), string }[type]
}
