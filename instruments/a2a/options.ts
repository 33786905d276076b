import { z } from 'zod'
import { webAddress } from '../../common/web-options.ts'

/** A header that fetch refuses would be quoted, secret and all, in its error. */
export const Token = z.string().regex(/^[!-~]+$/, 'A token is one word of ASCII text.')

export const Address = webAddress('A token has a key of its own.').refine(
  (url) => !URL.parse(url)?.search,
  'This address takes no query.',
)

/** One entry of `remoteAgents`. */
export const RemoteAgentOptions = z
  .strictObject({
    url: Address,
    token: Token.optional(),
    tokenFile: z.string().min(1).optional(),
    description: z.string().optional(),
    timeoutSeconds: z.number().positive().max(604_800).default(7200),
  })
  .refine(({ token, tokenFile }) => !token || !tokenFile, 'Give "token" or "tokenFile", not both.')

export type RemoteAgentOptions = z.infer<typeof RemoteAgentOptions>
