import { z } from 'zod'
import { Address } from '../../../common/a2a/access.ts'

const CallerName = z.string().regex(/^[a-z][a-z\d_-]{0,39}$/, {
  error:
    'A caller\'s name is up to 40 small letters, digits, "_" and "-", and begins with a letter.',
})

const BasePath = z
  .string()
  .regex(/^\/?([\w~-][\w.~-]*(\/|$))*$/, 'A base path is like /a2a or /labs/imaging.')
  .transform((path) => `/${path}`.replace(/^\/+/, '/').replace(/\/$/, ''))

/** The lab file's `a2a`: how the lab's own agent is served. */
export const A2aSchema = z.strictObject({
  host: z.string().trim().min(1).default('127.0.0.1'),
  port: z.int().min(0).max(65_535).default(8750),
  basePath: BasePath.default(''),
  publicUrl: Address.optional(),
  name: z.string().min(1).default('Fiducial lab'),
  description: z.string().min(1).default('Runs experiments at scientific instruments.'),
  callers: z
    .record(CallerName, z.strictObject({ tokenFile: z.string().min(1).optional() }).nullable())
    .refine((callers) => Object.keys(callers).length > 0, 'Name at least one caller.')
    .default({ remote: null }),
  tools: z.array(z.string().min(1)).optional(),
})

export type A2aConfig = z.infer<typeof A2aSchema>
