/** One axis of a scan, and its places. They are worked out one at a time, so a long one costs nothing. */
import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import { withoutNoise } from '../../../common/frames/units.ts'
import { type Range, rangeOf } from '../../../common/numbers.ts'
import { AxisName } from '../../executor/named-inputs.ts'

/** A last step that is shorter than this share of the others is rounding, as with a step of 0.333. */
const LEAST_STEP = 0.01

const Region = z
  .strictObject({
    from: z.number().meta(form({ ofParameter: 'value', continues: 'to' })),
    to: z.number().meta(form({ ofParameter: 'value' })),
    step: z.number().meta(form({ ofParameter: 'distance' })),
    countTime: z
      .number()
      .positive()
      .max(86_400)
      .optional()
      .meta(form({ unit: 's' })),
  })
  .refine(({ step }) => step !== 0, { path: ['step'], error: "can't be 0" })
  .refine(({ from, to, step }) => step >= 0 || to <= from, {
    path: ['step'],
    error: 'is negative, but the region goes upward',
  })

type Region = z.infer<typeof Region>

const Switch = z.boolean().optional().meta({ default: false })

const Keys = z.strictObject({
  parameter: AxisName.describe('As instrument.name'),
  from: z
    .number()
    .optional()
    .meta(form({ ofParameter: 'low', goesWith: 'points' })),
  to: z
    .number()
    .optional()
    .meta(form({ ofParameter: 'high', goesWith: 'points' })),
  points: z
    .int()
    .positive()
    .optional()
    .meta(form({ start: 11 })),
  values: z
    .array(z.number())
    .min(1)
    .max(100_000)
    .optional()
    .describe('Instead of from, to and points')
    .meta(
      form({ control: 'numbers', ofParameter: 'distance', about: 'In order, such as 1, 2, 5' }),
    ),
  regions: z
    .array(Region)
    .min(1)
    .max(100)
    .optional()
    .describe('Instead of from, to and points')
    .meta(form({ ofParameter: 'distance', about: '' })),
  relative: Switch.describe(
    'Measured from where it is when the run begins. It goes back there',
  ).meta(form({ makesRelative: true })),
  together: Switch.describe('Moves step for step with the axis before it'),
})

export type Axis = z.infer<typeof Keys>

export const Axis = Keys.superRefine(({ from, to, points, values, regions }, context) => {
  const missing = Object.entries({ from, to, points }).filter(([, value]) => value === undefined)
  const ways = [missing.length < 3, values, regions].filter(Boolean).length

  if (ways !== 1) {
    const message = 'takes one of these: from, to and points; values; or regions'
    context.addIssue({ code: 'custom', message })
  } else if (!values && !regions) {
    for (const [key] of missing)
      context.addIssue({ code: 'custom', path: [key], message: 'is missing' })
  }
}).meta(form({ either: ['points', 'values', 'regions'] }))

/** A region, without a first place that the one before it ends on. */
type Stretch = { readonly region: Region; readonly skipped: number; readonly points: number }

export function pointsAlong({ points = 0, values, regions }: Axis): number {
  if (!regions) return values?.length ?? points
  return stretchesOf(regions).reduce((count, stretch) => count + stretch.points, 0)
}

/** The ends are exact, since they may lie on the limits, and 0.1 + 0.2 is 0.3. */
export function placeAlong(axis: Axis, index: number): number {
  if (axis.values) return Number(axis.values[index])

  const { region, steps } = regionAt(axis, index)
  const { from = 0, to = 0, points = 1 } = region ?? axis
  if (steps === 0) return from
  if (steps === (region ? stepsIn(region) : points - 1)) return to

  const way = region
    ? Math.sign(to - from) * Math.abs(region.step) * steps
    : ((to - from) * steps) / (points - 1)
  return withoutNoise(from + way, Math.abs(from) + Math.abs(to))
}

/** Undefined unless the place is in a region with its own. */
export function countTimeAlong(axis: Axis, index: number): number | undefined {
  return regionAt(axis, index).region?.countTime
}

/** How long the places before `end` count for, in all. */
export function secondsAlong({ regions = [] }: Axis, usual: number, end = Infinity): number {
  let [seconds, left] = [0, end]
  for (const { region, points } of stretchesOf(regions)) {
    seconds += Math.min(points, left) * (region.countTime ?? usual)
    left = Math.max(left - points, 0)
  }
  return seconds
}

export function hasOwnTimes({ regions = [] }: Axis): boolean {
  return regions.some(({ countTime }) => countTime !== undefined)
}

export function extentOf(axis: Axis): Range {
  return rangeOf(
    axis.values ?? (axis.regions ?? [axis]).flatMap(({ from = 0, to = 0 }) => [from, to]),
  )
}

/** The last is shorter, where the step doesn't divide the region. */
function stepsIn({ from, to, step }: Region): number {
  return from === to ? 0 : Math.max(Math.ceil(Math.abs((to - from) / step) - LEAST_STEP), 1)
}

function stretchesOf(regions: readonly Region[]): Stretch[] {
  return regions.map((region, index) => {
    const skipped = Number(regions[index - 1]?.to === region.from)
    return { region, skipped, points: stepsIn(region) + 1 - skipped }
  })
}

/** With how many steps into it the place lies. */
function regionAt({ regions = [] }: Axis, index: number) {
  let steps = index
  for (const { region, skipped, points } of stretchesOf(regions)) {
    if (steps < points) return { region: { ...region, points }, steps: steps + skipped }
    steps -= points
  }
  return { region: undefined, steps }
}
