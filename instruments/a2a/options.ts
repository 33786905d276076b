import { z } from 'zod'
import { Address, Token } from '../../common/a2a/access.ts'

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
