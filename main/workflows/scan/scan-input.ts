import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import { AxisName, ImagerName } from '../../executor/named-inputs.ts'
import { CountTime } from '../../executor/tools/count.ts'
import { FieldInput } from '../field-input.ts'
import { Measure } from '../measure.ts'

const MOST_POINTS = 10_000_000

const Axis = z.strictObject({
  parameter: AxisName.describe('As instrument.name'),
  from: z.number().meta(form({ ofParameter: 'low' })),
  to: z.number().meta(form({ ofParameter: 'high' })),
  points: z
    .int()
    .positive()
    .meta(form({ start: 11 })),
})

export type Axis = z.infer<typeof Axis>

export const ScanInput = z
  .strictObject({
    axes: z.array(Axis).min(1).max(3).describe('The first is the slowest'),
    measure: z
      .union([Measure, z.array(Measure).meta(form({ label: 'Several' }))])
      .optional()
      .meta(form({ upFront: true })),
    countTime: CountTime,
    imager: ImagerName.optional().describe('An instrument that takes an image at each point'),
    field: FieldInput.optional(),
    returnToStart: z.boolean().default(false).describe('Go back when the scan has finished'),
    retakes: z
      .int()
      .nonnegative()
      .default(0)
      .describe('Images or counts in doubt to take again unasked'),
  })
  .refine((scan) => measuresOf(scan).length > 0 || scan.imager, 'give a measure or an imager')
  .refine(({ field, imager }) => !field || imager, 'a field needs an imager')
  .refine(
    ({ axes }) => new Set(axes.map(({ parameter }) => parameter)).size === axes.length,
    'each axis needs a parameter of its own',
  )
  .refine(({ axes }) => countPoints(axes) <= MOST_POINTS, `the limit is ${MOST_POINTS} points`)

export type ScanInput = z.infer<typeof ScanInput>

export function measuresOf({ measure }: { measure?: Measure | Measure[] }): Measure[] {
  return measure === undefined ? [] : [measure].flat()
}

export function countPoints(axes: readonly Axis[]): number {
  return axes.reduce((count, { points }) => count * points, 1)
}
