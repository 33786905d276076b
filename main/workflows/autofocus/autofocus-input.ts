import { z } from 'zod'
import { ChannelName, FocusName, ImagerName } from '../../executor/named-inputs.ts'
import { FieldInput, LineInput, RangeInput } from '../field-input.ts'

export const MethodName = z.enum(['sharpness', 'min-contrast', 'line-width'])

export const AutofocusInput = z
  .strictObject({
    imager: ImagerName.describe('The instrument that takes the images'),
    field: FieldInput.optional(),
    parameter: FocusName,
    range: RangeInput.describe('Where to search, as [low, high]'),
    budget: z.int().min(3).max(200).default(32).describe('The most acquisitions. About 8 is usual'),
    method: MethodName.optional().describe(
      'By default sharpness, or min-contrast if the sample proves transparent',
    ),
    line: LineInput.optional().describe(
      'For line-width: a line across one edge or spot, as for line_scan',
    ),
    channel: ChannelName.optional().describe('The channel to judge, by default the first'),
    follow: z
      .boolean()
      .optional()
      .describe('False keeps the field still if focusing moves the image'),
  })
  .refine(({ line, method }) => !line || method === 'line-width', 'a line needs method: line-width')
  .refine(
    ({ field, method }) => !field || method !== 'line-width',
    'line-width takes a line, not a field',
  )
  .refine(
    ({ follow, method }) => !follow || method !== 'min-contrast',
    "min-contrast can't follow the image, whose contrast reverses at focus",
  )

export type AutofocusInput = z.infer<typeof AutofocusInput>

export function follows({ follow, method }: AutofocusInput): boolean {
  return follow ?? method !== 'min-contrast'
}
