import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import { ImageSource } from '../../executor/image-source.ts'
import { ChannelName, ImagerName } from '../../executor/named-inputs.ts'
import { FieldInput, Length } from '../field-input.ts'

export const TrackInput = z.strictObject({
  imager: ImagerName.describe('The instrument that takes the images'),
  field: FieldInput.optional(),
  reference: ImageSource.meta(
    form({ names: 'image', about: 'An earlier image of that field' }),
  ).describe('An earlier image of that field: a frame id or a path'),
  radius: Length.optional().describe(
    "How far from the field's centre to look, by default two fields",
  ),
  channel: ChannelName.optional().describe('The channel to match, by default the first'),
  retakes: z
    .int()
    .nonnegative()
    .optional()
    .describe('How many images that are in doubt may be taken again without asking'),
})

export type TrackInput = z.infer<typeof TrackInput>
