import { withoutNoise } from '../../../common/frames/units.ts'
import type { Presentation } from '../../../common/presentation-schema.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { expectedPlan } from './sites.ts'
import type { SurveyInput } from './survey-input.ts'

/** The share of a step by which planes may be uneven, as those that were typed in are. */
const UNEVENNESS = 1e-6

export function presentSurvey(survey: SurveyInput, lab: Toolbox): Presentation {
  const { channels, stack, every, focusPlane } = survey
  const plan = expectedPlan(survey, lab.imager(survey.imager))
  const has = { round: true, site: true, channel: channels, plane: stack }
  const axes = plan.order.filter((axis) => has[axis])

  const frames = {
    role: 'data',
    axes,
    sizes: Object.fromEntries(axes.map((axis) => [axis, plan.sizes[axis]])),
    channels:
      channels &&
      plan.channels.map(({ name, everyNth, onlyPlane, offset }) => {
        return { name, everyNth, onlyPlane, offset }
      }),
    planes: stack && {
      parameter: stack.parameter,
      unit: lab.parameter(stack.parameter).unit,
      values: plan.planes,
      step: stepOf(plan.planes),
    },
    interval: survey.later ? undefined : every && withoutNoise(every * 60, every * 60),
  } as const
  const units = {
    ...(focusPlane && { residual: lab.parameter(focusPlane.parameter).unit }),
    ...(survey.stitch && { shading: 'share' }),
  }
  return { drift: { kind: 'sites' }, frames, ...((focusPlane || survey.stitch) && { units }) }
}

function stepOf(planes: readonly number[]): number | undefined {
  const [first = 0] = planes
  const span = (planes.at(-1) ?? first) - first
  if (span === 0) return undefined

  const step = span / (planes.length - 1)
  const isEven = planes.every((plane, count) => {
    return Math.abs(first + count * step - plane) <= UNEVENNESS * Math.abs(step)
  })
  return isEven ? withoutNoise(step, Math.abs(first) + Math.abs(span)) : undefined
}
