/** The lab file's sections for memory and search, and what a search may be asked. */
import { z } from 'zod'
import { ServiceAddress } from '../../../../common/web-options.ts'

const service = { baseUrl: ServiceAddress, model: z.string().min(1), apiKey: z.string().optional() }

export const RerankerConfig = z.strictObject(service)

export const EmbeddingsConfig = z.strictObject({
  ...service,
  minSimilarity: z.number().min(0).max(1).default(0.5),
})

export const MemoryConfig = z.strictObject({
  namespace: z.string().trim().min(1).max(100).optional(),
  recall: z.int().min(0).max(20).optional(),
})

export const QueryText = z
  .string()
  .trim()
  .max(10_000)
  .refine((text) => text !== '', 'is empty')

export type ServiceConfig = z.infer<typeof RerankerConfig>
export type EmbeddingsConfig = z.infer<typeof EmbeddingsConfig>
export type MemoryConfig = z.infer<typeof MemoryConfig>
