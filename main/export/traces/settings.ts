/** The lab file's `traces` section. */
import { z } from 'zod'
import { AddressWithHeaders, Headers } from '../../../common/web-options.ts'
import type { Recorder } from './recorder.ts'

const OtlpSection = z.strictObject({
  url: AddressWithHeaders,
  headers: Headers.default({}),
})

export const TracesSection = z
  .strictObject({
    file: z.string().min(1).optional(),
    otlp: OtlpSection.optional(),
    recorders: z.array(z.string()).default([]),
    content: z.boolean().default(false),
  })
  .refine(
    ({ file, otlp, recorders }) => file || otlp || recorders.length > 0,
    'Say where traces go, with file, otlp or recorders.',
  )

export type OtlpConfig = z.infer<typeof OtlpSection>

/** The section with its path absolute and its modules loaded. */
export type TracesConfig = Omit<z.infer<typeof TracesSection>, 'recorders'> & {
  readonly recorders: readonly Recorder[]
}
