import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import { ImagerName } from '../../executor/named-inputs.ts'
import { CountTime } from '../../executor/tools/count.ts'
import { FieldInput } from '../field-input.ts'
import { Measure } from '../measure.ts'
import { Derive } from '../signals/signals.ts'
import { Axis, hasOwnTimes, pointsAlong } from './axis.ts'
import { countPoints, dimensionsOf } from './snake.ts'

const MOST_POINTS = 10_000_000
const MOST_DIMENSIONS = 3

const upFront = form({ upFront: true })

const FitInput = z.strictObject({
  signal: z
    .string()
    .optional()
    .describe('By default the last derived signal, or else the first measure')
    .meta(upFront),
  shape: z.enum(['peak', 'dip', 'edge']).meta(form({ start: 'peak' })),
  moveTo: z
    .enum(['centre'], { error: 'expected "centre"' })
    .optional()
    .describe('Ends there, if the fit is reliable')
    .meta(form({ upFront: true, blank: 'Nowhere' })),
})

const Keys = z.strictObject({
  axes: z.array(Axis).min(1).max(12).describe('The first is the slowest'),
  measure: z
    .union([Measure, z.array(Measure).meta(form({ label: 'Several' }))])
    .optional()
    .meta(upFront),
  countTime: CountTime.meta(form({ unit: 's', upFront: true, about: 'By default as it is set' })),
  derive: Derive,
  fit: FitInput.optional().meta(upFront),
  sample: z
    .string()
    .trim()
    .min(1)
    .max(200)
    .optional()
    .describe("The sample's name, for the title and the exports")
    .meta(upFront),
  imager: ImagerName.optional().describe('An instrument that takes an image at each point'),
  field: FieldInput.optional(),
  repeats: z
    .int()
    .positive()
    .max(1000)
    .optional()
    .describe('Takes each point so many times, for its mean and standard error'),
  returnToStart: z.boolean().default(false).describe('Go back when the scan has finished'),
  retakes: z
    .int()
    .nonnegative()
    .default(0)
    .describe('Images or counts in doubt to take again unasked'),
})

export type ScanInput = z.infer<typeof Keys>

export const ScanInput = Keys.superRefine(
  (scan, context) => {
    const message = mistakeIn(scan) ?? mistakeInAxes(scan.axes) ?? mistakeInTimes(scan)
    if (message) context.addIssue({ code: 'custom', message })
  },
  { when: ({ issues }) => issues.length === 0 },
)

function mistakeIn({ axes, measure = [], derive = {}, imager, field, fit }: ScanInput) {
  const isEmpty = [measure].flat().length + Object.keys(derive).length === 0
  if (isEmpty && !imager) return 'give a measure or an imager'
  if (field && !imager) return 'a field needs an imager'
  if (fit && dimensionsOf(axes).length > 1) {
    return 'a fit needs one axis, or several that move together'
  }
  return undefined
}

function mistakeInAxes(axes: readonly Axis[]): string | undefined {
  const dimensions = dimensionsOf(axes)
  if (new Set(axes.map(({ parameter }) => parameter)).size < axes.length) {
    return 'each axis needs a parameter of its own'
  }
  if (dimensions.length > MOST_DIMENSIONS) {
    return `the limit is ${MOST_DIMENSIONS} axes, besides those that move together with another`
  }
  if (!(countPoints(axes) <= MOST_POINTS)) return `the limit is ${MOST_POINTS} points`

  const uneven = dimensions.find((together) => new Set(together.map(pointsAlong)).size > 1)
  const counts = uneven?.map((axis) => `${axis.parameter} has ${pointsAlong(axis)}`)
  return counts && `axes that move together need as many points each, but ${counts.join(' and ')}`
}

/** A detector keeps the last count time that it was given, so none may be left to chance after it. */
function mistakeInTimes({ axes, countTime }: ScanInput): string | undefined {
  const [timed, other] = axes.filter(hasOwnTimes)
  if (other) return "only one axis's regions may have their own countTime"
  if (!timed?.regions || countTime !== undefined) return undefined

  const areTimed = timed.regions.map((region) => region.countTime !== undefined)
  const isOnePass = dimensionsOf(axes)[0]?.includes(timed)
  const from = isOnePass ? areTimed.indexOf(true) : 0
  if (!areTimed.includes(false, from)) return undefined
  return 'give the scan a countTime, for the regions that have none of their own'
}
