/** Tracking and focusing at a site, by child runs under the survey's grant. */
import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import type { Point } from '../../../common/frames/frame.ts'
import { formatValue } from '../../../common/frames/units.ts'
import type { Json } from '../../../common/json.ts'
import { clamp } from '../../../common/numbers.ts'
import type { Range, Value } from '../../../instruments/contract.ts'
import { AXES } from '../../executor/lab-imager.ts'
import { agrees } from '../../executor/lab-parameter.ts'
import { CallFailed } from '../../tasks/calls.ts'
import { describeLag, LAG_REMEDY } from '../camera-lag.ts'
import { focusInput, reachOf, trackInput } from './child-inputs.ts'
import type { Focusing } from './survey-input.ts'
import type { SurveyRun } from './visit-log.ts'

/** Why it didn't work at this site, as a sentence. */
export type Trouble = string

const Tracked = z
  .union([
    z.object({ found: z.literal(true), x: z.number(), y: z.number() }),
    z.object({ found: z.literal(false), reason: z.string() }),
  ])
  .and(z.object({ lag: z.int().optional() }))

const Focused = z.object({
  outcome: z.string(),
  value: z.number(),
  x: z.number(),
  y: z.number(),
  note: z.string().optional(),
  lag: z.int().default(0),
})

/** `doubt` says why the focus is only an estimate. `lag` is the camera's, in frames. */
type Refocused = {
  readonly value: number
  readonly centre: Point
  readonly doubt: Trouble | undefined
  readonly lag: number
}

/** Where the site is now. It looks first at `centre`, where the site last was. */
export async function findAgain(
  run: SurveyRun,
  site: Point,
  centre: Point,
  reference: number,
): Promise<Point | Trouble> {
  const imager = run.lab.imager(run.input.imager)

  // A search that fails goes back to where it began, which must be within the survey's grant.
  for (const axis of AXES) {
    if (imager.axes) await ensure(run, imager.axes[axis].id, centre[axis])
  }

  const input = trackInput(run.input, imager, centre, reference)
  const result = await resultOf(run, 'track', input, Tracked)
  if (typeof result === 'string') return result
  if (result.lag) {
    // The site's reference was as late as any other image, so finding it proves nothing.
    const lag = describeLag(imager.name, result.lag)
    return `${lag}, so this survey's images may be of other sites. ${LAG_REMEDY}`
  }
  if (!result.found) return result.reason

  const { maxDrift } = reachOf(run.input, imager)
  if (AXES.some((axis) => Math.abs(result[axis] - site[axis]) > maxDrift)) {
    return `It has drifted by more than ${formatValue(maxDrift, imager.driver.unit)}.`
  }
  return { x: result.x, y: result.y }
}

/** Searches around the `last` focus, and the whole range if there is none or that finds none. */
export async function refocus(
  run: SurveyRun,
  focus: Focusing,
  { centre, last, follow }: { centre: Point; last: Value | undefined; follow: boolean },
): Promise<Refocused | Trouble> {
  const [low, high] = focus.range
  let outcome = ''

  // An autofocus that finds nothing goes back too, so it must begin within the range.
  const present = Number(await run.position(focus.parameter))
  if (present < low || present > high) await run.set(focus.parameter, (low + high) / 2)

  for (const range of rangesToSearch(focus, last)) {
    const input = focusInput(run.input, focus, { centre, range, follow })
    const result = await resultOf(run, 'autofocus', input, Focused)
    if (typeof result === 'string') return result

    // Focusing may have moved the image, and the field with it.
    centre = { x: result.x, y: result.y }
    outcome = result.outcome
    const doubt = result.note && `Its focus is not confirmed. ${result.note}`
    if (outcome === 'focused') return { value: result.value, centre, doubt, lag: result.lag }
  }
  return outcome === 'at-edge'
    ? 'Its focus is at or beyond an end of the range.'
    : 'No focus was found.'
}

/** Sets a parameter, unless it has that value already. */
export async function ensure(run: SurveyRun, id: string, value: Value): Promise<void> {
  if (!agrees(run.lab.parameter(id), await run.position(id), value)) await run.set(id, value)
}

function rangesToSearch({ range, span }: Focusing, last: Value | undefined): Range[] {
  const [low, high] = range
  const width = span ?? (high - low) / 3
  if (typeof last !== 'number' || width >= high - low) return [range]

  const from = clamp(last - width / 2, low, high - width)
  return [[from, Math.min(from + width, high)], range]
}

/** A call that failed the child is thrown on, so that it is judged like one of the survey's own. */
async function resultOf<Result>(
  run: SurveyRun,
  workflow: string,
  input: Json,
  schema: z.ZodType<Result>,
): Promise<Result | Trouble> {
  try {
    const child = await run.child(workflow, input)
    if (child.status === 'completed') return schema.parse(child.result)

    const call = run.failedCallOf(child)
    if (call) throw new CallFailed(call)
    return child.error ?? `Its ${workflow} run was ${child.status}.`
  } catch (error) {
    // Every site was checked at the start, so this one has since drifted to a limit.
    if (error instanceof InputError) return error.message
    throw error
  }
}
