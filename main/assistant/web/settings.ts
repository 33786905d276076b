/** The lab file's `web` section. */
import { isIP } from 'node:net'
import { z } from 'zod'
import { asObject } from '../../../common/json.ts'
import { ServiceAddress } from '../../../common/web-options.ts'
import type { ApprovalRule } from '../../executor/policy.ts'

const service = { apiKey: z.string().optional(), baseUrl: ServiceAddress.optional() }

const Allowed = z
  .string()
  .trim()
  .toLowerCase()
  .refine(isHostOrRange, 'Expected a host, an address or a range, such as 10.2.0.0/16.')

const GOOGLE_HAS_ENDED =
  'Google ended its Custom Search on 1 January 2027. For the same results, write provider: serper, ' +
  'remove engineId, and put a key from Serper in SERPER_API_KEY or apiKey.'

const SearchConfig = z.preprocess(
  (search, context) => {
    if (asObject(search).provider === 'google') {
      context.addIssue({ code: 'custom', path: ['provider'], message: GOOGLE_HAS_ENDED })
    }
    return search
  },
  z.strictObject({ provider: z.enum(['tavily', 'serper', 'duckduckgo']), ...service }),
)

const ReadConfig = z
  .strictObject({
    provider: z.enum(['direct', 'firecrawl']),
    allowPrivate: z.union([z.boolean(), z.array(Allowed)]).default(false),
    ...service,
  })
  .refine(({ provider, apiKey, baseUrl }) => provider !== 'direct' || !(apiKey ?? baseUrl), {
    error: 'direct takes no apiKey or baseUrl.',
  })

export const WebConfig = z.strictObject({
  search: SearchConfig.nullish(),
  read: ReadConfig.nullish(),
})

export type WebConfig = z.infer<typeof WebConfig>
export type SearchConfig = z.infer<typeof SearchConfig>
export type ReadConfig = z.infer<typeof ReadConfig>

/**
 * What holds where the lab file's own rules say nothing. An address can carry the lab's data to any
 * host, and a page can talk a model into making one. A query goes only to the lab's chosen service.
 */
export function webApproval(web: WebConfig | null | undefined): ApprovalRule[] {
  return web?.read ? [{ pattern: 'web.read', verdict: 'ask' }] : []
}

function isHostOrRange(text: string): boolean {
  const [, address = '', bits = '0'] = /^(.*?)(?:\/(\d+))?$/.exec(text) ?? []
  const family = isIP(address)
  if (family) return Number(bits) <= (family === 4 ? 32 : 128)

  return /^([\w-]+\.)*[a-z][\w-]*$/.test(text)
}
