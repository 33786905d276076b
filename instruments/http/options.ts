import { z } from 'zod'
import { form } from '../../common/form-hints.ts'
import { AddressWithHeaders, Headers } from '../../common/web-options.ts'

export const PLACEHOLDER = /\{([^{}]*)\}/g

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const

const Name = z.string().regex(/^[A-Za-z][\w-]*$/, 'Use letters, digits, "_" and "-" in a name.')

const BaseUrl = AddressWithHeaders.refine(
  (text) => !/[?#]/.test(text),
  'Leave out any query. Use `headers`.',
)

const Argument = z
  .strictObject({
    type: z.enum(['number', 'integer', 'string', 'boolean']),
    description: z.string().optional(),
    in: z.enum(['path', 'query', 'body']).optional(),
    values: z.array(z.string()).min(1).optional(),
    optional: z.boolean().default(false),
  })
  .refine(({ type, values }) => !values || type === 'string', {
    error: 'Only a string has `values`. Limit a number under `limits`.',
    path: ['values'],
  })

const Declared = z.strictObject({
  description: z.string().min(1),
  method: z.string().toUpperCase().pipe(z.enum(METHODS)),
  path: z.string().regex(/^\/[^#]*$/, 'Write a path that begins with "/" and has no "#".'),
  arguments: z.record(Name, Argument).default({}),
  effect: z.enum(['read', 'act']).default('act'),
  timeoutMs: z.int().positive().default(60_000),
})

const Endpoint = Declared.superRefine((endpoint, context) => {
  const named = placeholdersIn(endpoint.path)
  const complain = (message: string, ...path: string[]) => {
    context.addIssue({ code: 'custom', message, path })
  }

  for (const name of named) {
    if (Object.hasOwn(endpoint.arguments, name)) continue
    complain(`Declare "${name}" under \`arguments\`.`, 'path')
  }
  for (const [name, argument] of Object.entries(endpoint.arguments)) {
    const problem = problemWith(endpoint, name, argument)
    if (problem) complain(problem, 'arguments', name)
  }
})

const Scalar = z.union([z.number(), z.string(), z.boolean()])

const Stop = z.union(
  [
    z.strictObject({ tool: z.string(), with: z.record(z.string(), Scalar).default({}) }),
    z.strictObject({ parameter: z.string(), value: z.union([z.number(), z.string()]) }),
  ],
  { error: 'Write { tool: NAME }, or { parameter: INSTRUMENT.NAME, value: VALUE }.' },
)

export const HttpOptions = z.strictObject({
  description: z.string().optional().describe('What a model and the console are told about it'),
  baseUrl: BaseUrl.describe('http:// or https://, with no user, password or query').meta(
    form({ label: 'Base URL' }),
  ),
  headers: Headers.default({}).describe('Sent with every request').meta({ secret: true }),
  tools: z
    .record(Name, Endpoint)
    .refine((tools) => Object.keys(tools).length > 0, 'Declare at least one tool.')
    .describe('The requests that can be made, each under a name'),
  stop: Stop.optional().describe('What Stop does. Without it, a call cut short is in doubt'),
})

export type HttpOptions = z.infer<typeof HttpOptions>
export type Endpoint = z.infer<typeof Declared>
export type Argument = z.infer<typeof Argument>

/** Where an argument travels. */
export function placeOf({ method, path, arguments: declared }: Endpoint, name: string) {
  if (placeholdersIn(path).includes(name)) return 'path'
  return declared[name]?.in ?? (method === 'GET' || method === 'DELETE' ? 'query' : 'body')
}

function placeholdersIn(path: string): string[] {
  return [...path.matchAll(PLACEHOLDER)].map(([, name = '']) => name)
}

function problemWith(endpoint: Endpoint, name: string, argument: Argument): string | undefined {
  const isInPath = placeholdersIn(endpoint.path).includes(name)

  if (isInPath && argument.optional) return "An argument in the path can't be optional."
  if (isInPath && (argument.in ?? 'path') !== 'path') return `The path already has {${name}}.`
  if (!isInPath && argument.in === 'path') return `Write {${name}} where it goes in the path.`
  if (argument.in === 'body' && endpoint.method === 'GET') return 'A GET request has no body.'
  return undefined
}
