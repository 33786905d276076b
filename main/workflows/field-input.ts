import { z } from 'zod'
import { form } from '../../common/form-hints.ts'

export const X = z.number().meta(form({ ofImager: 'x' }))
export const Y = z.number().meta(form({ ofImager: 'y' }))

const Positive = z.number().positive()
const Step = Positive.meta(form({ ofImager: 'step' }))

/** In the imager's unit. */
export const Length = Positive.meta(form({ ofImager: 'length' }))

/** What is left out is as for `acquire_image`: where the instrument is, and its usual size. */
export const FieldInput = z
  .strictObject({
    x: X.optional(),
    y: Y.optional(),
    width: Positive.meta(form({ ofImager: 'width' })).optional(),
    height: Positive.meta(form({ ofImager: 'height' })).optional(),
    step: Step.optional(),
  })
  .describe("The centre, size and pixel size of each image, in the imager's unit")
  .meta(form({ upFront: true }))

export type FieldInput = z.infer<typeof FieldInput>

export const FieldSizeInput = FieldInput.omit({ x: true, y: true })
  .default({})
  .meta(form({ upFront: true }))

export const LineInput = z
  .strictObject({
    x: X,
    y: Y,
    length: Length,
    step: Step,
    angle: z.number().meta(form({ unit: '°' })),
  })
  .partial()

/** Of the parameter that is named beside it. */
export const RangeInput = z
  .tuple([z.number(), z.number()])
  .refine(([low, high]) => low < high, 'must be [low, high], with low below high')
  .meta(form({ ofParameter: 'value', about: '' }))

export const AreaInput = z
  .strictObject({
    x: RangeInput.meta(form({ ofImager: 'x' })),
    y: RangeInput.meta(form({ ofImager: 'y' })),
  })
  .describe("A rectangle on the sample, in the imager's unit")
