/** What is set for each exposure. None depends on the exposure before it. */
import { InputError } from '../../../common/errors.ts'
import type { Point } from '../../../common/frames/frame.ts'
import { offsetBy } from '../../../common/frames/units.ts'
import { clamp } from '../../../common/numbers.ts'
import type { Value } from '../../../instruments/contract.ts'
import { AXES } from '../../executor/lab-imager.ts'
import { isWritable } from '../../executor/lab-parameter.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { Values } from '../../store/records.ts'
import type { PlannedChannel } from './plan.ts'
import { focusParameterOf, holdingOf, type Site, type SurveyInput } from './survey-input.ts'
import type { SurveyRun } from './visit-log.ts'

/** A site, where it now is, and its focus if that has been found. */
export type Spot = { readonly site: Site; readonly centre: Point; readonly focus: number | null }

/** What the stack and the channels' offsets move. Undefined if there are none. */
export function heightParameterOf(survey: SurveyInput, lab: Toolbox): string | undefined {
  const { stack, channels = [], imager } = survey
  if (stack) return stack.parameter
  if (!channels.some(({ offset }) => offset)) return undefined

  const parameter =
    focusParameterOf(survey) ?? lab.parameters.find(({ id }) => id === `${imager}.z`)?.id
  if (parameter) return parameter
  throw new InputError(
    `${imager} has no z for a channel's offset to move. Name what focuses, as in ` +
      'stack: { parameter: stage.z, values: [0] }.',
  )
}

/** What a channel's presets are known to set besides, but for what the survey sets for another reason. */
export function entailedBy(set: Values, survey: SurveyInput, lab: Toolbox): Values {
  const stages = Object.values(lab.imager(survey.imager).axes ?? {}).map(({ id }) => id)
  const heights = [focusParameterOf(survey), heightParameterOf(survey, lab)]
  const others = [...stages, ...heights, ...Object.keys(survey.during ?? {})]

  const entailed = Object.entries(set).flatMap(([id, choice]) => {
    const { instrument, driver } = lab.parameter(id)
    return Object.entries(driver.alsoChanges ?? {}).flatMap(([name, { [choice]: target }]) => {
      return target === undefined ? [] : [[`${instrument}.${name}`, target] as const]
    })
  })
  return Object.fromEntries(entailed.filter(([id]) => !others.includes(id)))
}

/** What a channel sets, by its own word or through a preset. */
export function givenBy({ set = {} }: { set?: Values }, survey: SurveyInput, lab: Toolbox): Values {
  return { ...entailedBy(set, survey, lab), ...set }
}

/** What other channels set and this one doesn't. It has those as the run found them. */
export function leftOutBy(channel: { set?: Values }, survey: SurveyInput, lab: Toolbox): string[] {
  const own = givenBy(channel, survey, lab)
  const all = (survey.channels ?? []).flatMap((each) => Object.keys(givenBy(each, survey, lab)))
  return [...new Set(all)].filter((id) => !(id in own))
}

export function raised(focus: Value, height: number): number {
  return height === 0 ? Number(focus) : offsetBy(Number(focus), height)
}

/** The focus that a site's planes and offsets are about: found, given, or where the run began. */
export function baseOf(
  run: SurveyRun,
  { site, focus: found }: Omit<Spot, 'centre'>,
  id: string,
): Value {
  const survey = run.input
  if (id !== focusParameterOf(survey)) return site.set?.[id] ?? run.origin(id)

  const range = (survey.focus ?? holdingOf(survey) ?? survey.focusPlane)?.range ?? [
    -Infinity,
    Infinity,
  ]
  return found ?? site.set?.[id] ?? clamp(Number(run.origin(id)), ...range)
}

/** All that is set for a channel at a site, at this height from its focus. */
export function valuesAt(
  run: SurveyRun,
  spot: Spot,
  channel: PlannedChannel,
  height: number,
): Values {
  const { input: survey, lab } = run
  const { site, centre, focus } = spot
  const raising = heightParameterOf(survey, lab)
  const leftOut = leftOutBy(channel, survey, lab).filter((id) => site.set?.[id] === undefined)
  const base = raising && !survey.stack?.absolute ? baseOf(run, spot, raising) : 0

  return {
    ...Object.fromEntries(leftOut.map((id) => [id, run.origin(id)])),
    ...entailedBy(channel.set, survey, lab),
    ...site.set,
    ...channel.set,
    ...(survey.focus && focus !== null && { [survey.focus.parameter]: focus }),
    ...(raising && { [raising]: raised(base, height) }),
    ...Object.fromEntries(stagesSetBy(survey, lab).map(({ id, axis }) => [id, centre[axis]])),
  }
}

/** An exposure moves the stage by itself, but that would be with the light on, or after a lock. */
export function stagesSetBy({ imager, during, hold }: SurveyInput, lab: Toolbox) {
  const { axes } = lab.imager(imager)
  const settable = axes && (during || hold) ? AXES.filter((axis) => isWritable(axes[axis])) : []
  return settable.map((axis) => ({ axis, id: axes?.[axis].id ?? '' }))
}
