import { z } from 'zod'
import { type Json, valueAt } from '../../../common/json.ts'

const Plain = z.union([z.string(), z.number(), z.boolean(), z.null()])

const Bounds = z
  .strictObject({ above: z.number().optional(), below: z.number().optional() })
  .refine(({ above, below }) => (above ?? below) !== undefined, 'Give above, below or both')

const Test = z.union([Plain, z.array(Plain), Bounds])

/** By the path of a value, such as `review.verdict`: what it is, one of a list, or its bounds. */
export const Condition = z
  .record(z.string(), Test)
  .refine((tests) => Object.keys(tests).length > 0, 'Give a test, as in { review.verdict: accept }')

export type Condition = z.infer<typeof Condition>

/** A value that is missing passes no test. */
export function holds(condition: Condition, values: Json): boolean {
  return Object.entries(condition).every(([path, test]) => passes(valueAt(values, path), test))
}

/** What it found: "review.verdict is redo". */
export function describe(condition: Condition, values: Json): string {
  const found = Object.keys(condition).map((path) => `${path} is ${valueAt(values, path)}`)
  return found.join(' and ')
}

function passes(value: Json | undefined, test: z.infer<typeof Test>): boolean {
  if (Array.isArray(test)) return test.some((each) => each === value)
  if (test === null || typeof test !== 'object') return test === value

  const { above = -Infinity, below = Infinity } = test
  return typeof value === 'number' && value > above && value < below
}
