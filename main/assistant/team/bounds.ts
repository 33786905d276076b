import { z } from 'zod'

/** The lab file's `delegation` section. */
export const DelegationBounds = z.strictObject({
  maxDepth: z.int().min(0).max(5).default(2),
  maxAgents: z.int().min(0).default(10),
})

export type DelegationBounds = z.infer<typeof DelegationBounds>
