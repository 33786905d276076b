import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import { ChannelName, ImagerName } from '../../executor/named-inputs.ts'
import { CountTime } from '../../executor/tools/count.ts'
import { FieldInput, Length, RangeInput } from '../field-input.ts'
import { Measure } from '../measure.ts'
import { Derive } from '../signals/signals.ts'

const MOST_PARAMETERS = 8
const MOST_EVALUATIONS = 1000

const Tracking = z.strictObject({
  imager: ImagerName,
  field: FieldInput.optional(),
  radius: Length.optional().describe('How far each search looks, by default two fields'),
  channel: ChannelName.optional(),
})

export type Tracking = z.infer<typeof Tracking>

export const OptimizeInput = z
  .strictObject({
    parameters: z
      .record(z.string(), RangeInput)
      .refine((ranges) => {
        const count = Object.keys(ranges).length
        return count >= 1 && count <= MOST_PARAMETERS
      }, `give 1 to ${MOST_PARAMETERS} parameters`)
      .meta(form({ names: 'axis', about: 'What to vary, and between which values' }))
      .describe('{ "instrument.name": [low, high] }'),
    measure: Measure,
    derive: Derive,
    countTime: CountTime,
    goal: z.enum(['min', 'max']).meta(form({ start: 'max' })),
    budget: z
      .int()
      .positive()
      .max(MOST_EVALUATIONS)
      .meta(form({ start: 30 }))
      .describe('The most evaluations to make'),
    seed: z.int().default(1),
    maxStep: z
      .record(
        z.string(),
        z
          .number()
          .positive()
          .meta(form({ ofParameter: 'distance' })),
      )
      .default({})
      .meta(form({ names: 'axis', about: 'The furthest that one move may go' }))
      .describe('{ "instrument.name": distance }: the furthest that one move may go'),
    minGain: z
      .number()
      .nonnegative()
      .optional()
      .describe("Stop once less than this is expected, in the measure's unit. 0 spends the budget"),
    track: Tracking.optional().describe('Finds this field again after each move'),
  })
  .refine(
    ({ parameters, maxStep }) => Object.keys(maxStep).every((id) => id in parameters),
    'maxStep may name only what is in parameters',
  )

export type OptimizeInput = z.infer<typeof OptimizeInput>
