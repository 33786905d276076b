import { z } from 'zod'
import { JsonSchema } from '../../../common/json-schema.ts'

export const BoardKey = z
  .string()
  .regex(/^[\p{L}\p{N}_.-]{1,64}$/u, 'a key is 1 to 64 letters, digits, "_", "." and "-"')

/** A flow's `blackboard` section. If it lists any key, no other can be written. */
export const BoardKeys = z.record(
  BoardKey,
  z.strictObject({ description: z.string().optional(), schema: JsonSchema.optional() }).nullable(),
)

export type BoardKeys = z.infer<typeof BoardKeys>
