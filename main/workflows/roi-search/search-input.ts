import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import type { AssistedContext } from '../../assistant/assisted-workflow.ts'
import { ImageSource } from '../../executor/image-source.ts'
import { ChannelName, ImagerName } from '../../executor/named-inputs.ts'
import { AreaInput, FieldSizeInput } from '../field-input.ts'

const Target = z
  .strictObject({
    image: ImageSource.optional(),
    description: z.string().trim().min(1).max(2000).optional().describe('Needs a vision model'),
  })
  .refine(
    ({ image, description }) => (image === undefined) !== (description === undefined),
    'must have either an image or a description',
  )
  .meta(form({ either: ['image', 'description'] }))
  .describe('An image with the feature at its centre, or the feature in words')

export const SearchInput = z.strictObject({
  imager: ImagerName.describe('The instrument that takes the images'),
  area: AreaInput,
  field: FieldSizeInput.describe("The size and pixel size of each tile, in the imager's unit"),
  target: Target,
  channel: ChannelName.optional().describe('The channel to search. The default is the first'),
  all: z.boolean().default(false).describe('Search the whole area, and list every hit as a site'),
  zoomOut: z
    .int()
    .min(1)
    .max(8)
    .default(4)
    .describe('How many times wider a first, coarse pass may make the field. 1 forbids it'),
  minScore: z
    .number()
    .min(0.5)
    .max(1)
    .optional()
    .describe(
      'The score that makes a hit: by default 0.95 to 0.99 for an image, 0.7 for a description',
    ),
  budget: z.int().positive().optional().describe('The most images to take'),
})

export type SearchInput = z.infer<typeof SearchInput>

export type SearchRun = AssistedContext<SearchInput>
