import { z } from 'zod'
import { type Setting, settingsOfArguments } from '../../../common/secrets.ts'
import { AddressWithHeaders, Headers } from '../../../common/web-options.ts'

const Texts = z.record(z.string(), z.string())

const Transport = z
  .string()
  .transform((name) => name.toLowerCase().replace(/^streamable[-_]?/, ''))
  .refine((name) => name !== 'sse', 'The old SSE transport is not supported. Serve over "http".')
  .pipe(z.enum(['stdio', 'http']))

/** Other clients write these into every block. */
const NoApprovals = z.array(z.unknown()).max(0, 'List such tools under "approval" instead.')

const Block = z.strictObject({
  command: z.string().min(1).optional(),
  args: z.array(z.string()).optional(),
  env: Texts.optional(),
  cwd: z.string().optional(),
  url: AddressWithHeaders.optional(),
  headers: Headers.optional(),
  transport: Transport.optional(),
  type: Transport.optional(),
  disabled: z.boolean().optional(),
  description: z.string().optional(),
  simulated: z.boolean().optional(),
  timeoutSeconds: z.number().positive().max(604_800).default(7200),
  autoApprove: NoApprovals.optional(),
  alwaysAllow: NoApprovals.optional(),
})

/** One entry of `mcpServers`. */
export const ServerOptions = Block.superRefine((block, context) => {
  const refuse = (message: string, ...path: string[]) =>
    context.addIssue({ code: 'custom', message, path })

  if ((block.command === undefined) === (block.url === undefined)) {
    return refuse('Give either "command", to start a server, or "url", to reach one.')
  }

  const { given, transport, foreign } = block.url
    ? ({ given: 'url', transport: 'http', foreign: ['args', 'env', 'cwd'] } as const)
    : ({ given: 'command', transport: 'stdio', foreign: ['headers'] } as const)

  for (const key of foreign) {
    const isFilled = Object.keys(block[key] ?? {}).length > 0
    if (isFilled) refuse(`This has no effect on a server with a "${given}".`, key)
  }
  for (const key of ['transport', 'type'] as const) {
    if ((block[key] ?? transport) !== transport) refuse(`A "${given}" means ${transport}.`, key)
  }
})

export type ServerOptions = z.infer<typeof ServerOptions>

/** All that a server is given by name, including `--flag value` and `--flag=value`. */
export function settingsOf({ env, headers, url, args = [] }: ServerOptions): Setting[] {
  const query = url ? new URL(url).searchParams : []
  return [...Object.entries({ ...env, ...headers }), ...settingsOfArguments(args), ...query]
}
