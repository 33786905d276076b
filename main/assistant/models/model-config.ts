import { z } from 'zod'
import { ServiceAddress } from '../../../common/web-options.ts'
import { PRESETS, PROTOCOLS, presetOf } from './presets.ts'

const PerMillion = z.number().nonnegative()

/** US dollars for a million tokens. */
const Price = z.strictObject({
  input: PerMillion,
  output: PerMillion,
  cacheRead: PerMillion.optional(),
  cacheWrite: PerMillion.optional(),
})

const Effort = z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'])

/** One entry of the lab file's `models` list. What it leaves out comes from its preset. */
export const ModelConfig = z
  .strictObject({
    provider: z.enum(PRESETS.map(({ name }) => name)),
    model: z.string().min(1),
    baseUrl: ServiceAddress.optional(),
    apiKey: z.string().optional(),
    protocol: z.enum(PROTOCOLS).optional(),
    vision: z.boolean().optional(),
    price: Price.optional(),
    temperature: z.number().min(0).optional(),
    reasoningEffort: Effort.optional(),
    contextTokens: z.int().positive().optional(),
    maxReplyTokens: z.int().positive().optional(),
    firstImages: z.int().min(0).optional(),
    lastImages: z.int().min(1).optional(),
    // Node's fetch gives up on a silent connection after 300 s.
    idleSeconds: z.number().positive().max(300).optional(),
    replyCacheSeconds: z.number().nonnegative().optional(),
  })
  .superRefine(({ provider, baseUrl }, context) => {
    const preset = presetOf(provider)
    if (baseUrl ?? preset.baseUrl) return

    const message = `${provider} needs a baseUrl, such as ${preset.exampleUrl}.`
    context.addIssue({ code: 'custom', path: ['provider'], message })
  })

export type Effort = z.infer<typeof Effort>
/** One with a `fault` is out of use, and fails with those words. */
export type ModelConfig = z.infer<typeof ModelConfig> & { readonly fault?: string | undefined }
export type Price = z.infer<typeof Price>
