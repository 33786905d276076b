import { z } from 'zod'
import { HOUR_MS, MINUTE_MS } from '../../executor/tool.ts'

/** The lab file's `workspace` section. */
export const WorkspaceSection = z.strictObject({
  python: z
    .string()
    .min(1)
    .default(process.platform === 'win32' ? 'python' : 'python3'),
  sandbox: z.enum(['auto', 'required', 'off']).default('required'),
  timeoutMs: z
    .int()
    .min(100)
    .max(HOUR_MS)
    .default(2 * MINUTE_MS),
  readable: z.array(z.string().min(1)).default([]),
})

/** With its paths made absolute. */
export type WorkspaceConfig = z.infer<typeof WorkspaceSection>
