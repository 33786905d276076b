import { z } from 'zod'
import { ChannelName, ImagerName } from '../../executor/named-inputs.ts'
import { FieldInput, Length } from '../field-input.ts'

export const CalibrateInput = z.strictObject({
  imager: ImagerName,
  field: FieldInput.default({}),
  travel: Length.optional().describe(
    'How far the stage may go along each axis. The default is two fields',
  ),
  channel: ChannelName.optional().describe('The channel to compare, by default the first'),
})

export type CalibrateInput = z.infer<typeof CalibrateInput>
