/** A useq sequence's planes, rounds and order, as a survey takes them. */
import { InputError } from '../../../../common/errors.ts'
import { withoutNoise } from '../../../../common/frames/units.ts'
import { MOST_PLANES, type SurveyAxis, type SurveyInput } from '../survey-input.ts'
import { type Axis, kindOf, type Phase, type Sequence, type ZPlan } from './useq-file.ts'

const AXES = {
  t: { key: 'time_plan', axis: 'round' },
  p: { key: 'stage_positions', axis: 'site' },
  g: { key: 'grid_plan', axis: 'site' },
  c: { key: 'channels', axis: 'channel' },
  z: { key: 'z_plan', axis: 'plane' },
} as const

const USUAL_ORDER = ['t', 'p', 'g', 'c', 'z'] as const
const Z_KEYS = ['top', 'bottom', 'above', 'below', 'range', 'step', 'relative', 'absolute'] as const

/** Keeps a count of steps from falling one short by rounding. */
const SLACK = 1e-9

/** In um and in order. Undefined if the plan is empty. */
export function planesOf(plan: ZPlan = {}) {
  const upward = heightsOf(plan)
  if (upward.length === 0) return undefined

  const isAbsolute = plan.top !== undefined || plan.absolute !== undefined
  return { heights: plan.go_up === false ? upward.toReversed() : upward, isAbsolute }
}

function heightsOf(plan: ZPlan): readonly number[] {
  const { top = 0, bottom = 0, above = 0, below = 0, range = 0, step = 0 } = plan

  switch (kindOf(plan, Z_KEYS)) {
    case 'top bottom step':
      return stepsBetween(bottom, top, step)
    case 'above below step':
      return stepsBetween(-Math.abs(below), Math.abs(above), step)
    case 'range step':
      return stepsBetween(-range / 2, range / 2, step)
    case 'relative':
    case 'absolute':
    case '':
      return plan.relative ?? plan.absolute ?? []
    default:
      throw new InputError(
        'z_plan: give a step with top and bottom, with above and below or with range, or else a ' +
          'list as relative or absolute.',
      )
  }
}

/** None lies beyond `high`, where an objective may meet the sample. */
function stepsBetween(low: number, high: number, step: number): number[] {
  if (high < low)
    throw new InputError('z_plan: top is below bottom. To go downward, add go_up: false.')

  const length = step === 0 ? 1 : Math.floor((high - low) / step + SLACK) + 1
  if (length > MOST_PLANES) throw new InputError(`z_plan: it has over ${MOST_PLANES} planes.`)

  const scale = Math.max(Math.abs(low), Math.abs(high))
  return Array.from({ length }, (_, plane) => withoutNoise(low + plane * step, scale))
}

/** Each phase begins with the last round of the one before it. */
export function roundsOf({
  time_plan: plan,
}: Sequence): Pick<SurveyInput, 'times' | 'every' | 'later'> {
  const isSingle = plan && kindOf(plan, ['interval', 'duration', 'loops']) !== ''
  if (isSingle && plan.phases) throw new InputError('time_plan: put all of it under phases.')

  const paces: { after: number; every: number }[] = []
  let times = 1
  for (const { waits, seconds } of (isSingle ? [plan] : (plan?.phases ?? [])).map(waitsOf)) {
    const every = seconds / 60
    if (waits > 0 && every !== paces.at(-1)?.every) paces.push({ after: times, every })
    times += waits
  }

  const [first, ...later] = paces
  return { times, ...(first?.every && { every: first.every }), ...(later.length > 0 && { later }) }
}

function waitsOf({ interval, duration, loops }: Phase): { waits: number; seconds: number } {
  const fitting =
    interval && duration !== undefined ? Math.floor(duration / interval + SLACK) : undefined
  const waits = loops === undefined ? fitting : loops - 1
  const seconds = interval ?? (duration === undefined ? undefined : duration / (waits || 1))

  if (waits === undefined || seconds === undefined) {
    throw new InputError('time_plan: give two of loops, duration and an interval above 0.')
  }
  if (waits !== (fitting ?? waits)) {
    throw new InputError('time_plan: its interval, duration and loops disagree. Give two of them.')
  }
  return { waits, seconds }
}

/**
 * Slowest first, of the axes that have more than one step. useq goes through a position's own grid
 * inside every other axis.
 */
export function orderOf(
  sequence: Sequence,
  sizes: Record<Axis, number>,
  hasOwnGrids: boolean,
): Axis[] {
  const given: readonly Axis[] = sequence.axis_order ?? USUAL_ORDER
  if (new Set(given).size < given.length)
    throw new InputError('axis_order: it names an axis twice.')

  const all = hasOwnGrids ? [...given.filter((axis) => axis !== 'g'), 'g' as const] : given
  const lacking = USUAL_ORDER.find((axis) => sizes[axis] > 1 && !all.includes(axis))
  if (lacking) throw new InputError(`axis_order: it lacks ${lacking}, for ${AXES[lacking].key}.`)

  const order = all.filter((axis) => sizes[axis] > 1)
  const apart = Math.abs(order.indexOf('p') - order.indexOf('g'))
  if (sizes.p === 1 || sizes.g === 1 || apart === 1) return order

  throw new InputError(
    hasOwnGrids
      ? "A position's own grid_plan isn't supported with an axis after p, where useq would cross " +
          "the grid again for each image. Put p last in axis_order, or use the sequence's grid_plan."
      : "axis_order: an axis between p and g isn't supported. Put them side by side.",
  )
}

/** Axes of one step keep their usual places. */
export function surveyOrderOf(order: readonly Axis[]): SurveyAxis[] {
  return [...new Set(order.map((axis) => AXES[axis].axis))]
}
