/** The lab file's sections that guard an instrument. */
import { z } from 'zod'
import { millisecondsIn } from '../../../common/duration.ts'
import { type Allowed, allows } from '../../executor/grants.ts'
import type { Interlock } from '../../executor/guard/interlocks.ts'

export const Limits = z
  .array(z.unknown(), { error: 'Write limits as [low, high].' })
  .length(2, 'Write limits as two numbers, [low, high], with a point for decimals: 1.5, not 1,5.')
  .pipe(z.tuple([z.number(), z.number()]))
  .refine(([low, high]) => low <= high, 'The low limit is above the high one. Write [low, high].')

const DURATION_ADVICE = 'Write a time with its unit: 500ms, 30s, 5min or 2h.'

/** In milliseconds. */
export const Duration = z
  .union([z.string(), z.literal(0)], { error: DURATION_ADVICE })
  .transform((written) => (written === 0 ? 0 : millisecondsIn(written)))
  .refine(Number.isFinite, DURATION_ADVICE)

const Choices = z.array(z.string()).min(1)

const Condition = z.union([Limits, Choices], {
  error: 'Write [low, high], or a list of the choices that are allowed.',
})

export const InterlockSchema = z
  .strictObject({
    parameter: z.string(),
    within: Condition,
    resumeWithin: Condition.optional(),
    resumeAfter: Duration.optional(),
  })
  .refine(({ within, resumeWithin }) => !resumeWithin || liesIn(resumeWithin, within), {
    error: 'It must lie inside `within`, or the run would resume only to trip again.',
    path: ['resumeWithin'],
  })
  .transform(({ parameter, within, resumeWithin = within, resumeAfter = 0 }): Interlock => {
    return { parameter, within, resumeWithin, resumeAfterMs: resumeAfter }
  })

export const BudgetSchema = z
  .strictObject({
    acquisitions: z.int().nonnegative().optional(),
    exposure: Duration.optional(),
    tokens: z.int().positive().optional(),
    cost: z
      .number({ error: 'Write US dollars as a bare number, such as 2.5.' })
      .positive()
      .optional(),
  })
  .transform(({ exposure, ...counts }) => ({ ...counts, exposureMs: exposure }))

function liesIn(inner: Allowed, outer: Allowed): boolean {
  return [...inner].every((value) => allows(outer, value))
}
