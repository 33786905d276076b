/** Inputs that are each well formed, and can't work together. */
import { InputError } from '../../../common/errors.ts'
import { isLengthUnit } from '../../../common/frames/units.ts'
import { lookUp } from '../../../common/nearest-name.ts'
import { isTarget } from '../../executor/lab-parameter.ts'
import { goodReading } from '../../executor/named-position.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import { heightParameterOf, leftOutBy } from './settings.ts'
import { focusParameterOf, holdingOf, listedSites, type SurveyInput } from './survey-input.ts'

export async function checkSurvey(survey: SurveyInput, lab: Toolbox): Promise<void> {
  checkRoles(survey, lab)
  checkFocusing(survey)
  checkStack(survey)
  await checkChannels(survey, lab)
  refuseFocusedStack(survey, lab)
}

/** Each parameter is moved for one reason. */
function checkRoles(survey: SurveyInput, lab: Toolbox): void {
  const keysOf = (all: readonly { set?: object }[]) =>
    all.flatMap(({ set = {} }) => Object.keys(set))
  const heights = [heightParameterOf(survey, lab) ?? [], focusParameterOf(survey) ?? []].flat()
  const ofChannels = keysOf(survey.channels ?? [])
  const others = new Set([...heights, ...ofChannels, ...keysOf(listedSites(survey))])
  const light = Object.keys(survey.during ?? {})

  const stage = Object.values(lab.imager(survey.imager).axes ?? {}).find(({ id }) => {
    return others.has(id) || light.includes(id)
  })
  if (stage) throw new InputError(`${stage.id} is set by a site's x and y.`)

  const height = ofChannels.find((id) => heights.includes(id))
  if (height)
    throw new InputError(`${height} follows each site's focus. Give the channel an offset.`)

  const { switch: servo = '' } = holdingOf(survey) ?? {}
  if (others.has(servo) || light.includes(servo))
    throw new InputError(`hold sets ${servo} by itself.`)

  const shared = light.find((id) => others.has(id))
  if (shared)
    throw new InputError(`${shared} is in during, so nothing else in the survey may set it.`)
}

/** A plane through given points may say where a search or a lock begins. */
function checkFocusing(survey: SurveyInput): void {
  const { focus, hold, focusPlane } = survey
  const finders = [focus && 'focus', hold && 'hold', focusPlane?.range && 'a measured focusPlane']
  const [first, second] = finders.filter(Boolean)
  if (second)
    throw new InputError(`${first} and ${second} would both find the focus. Leave one out.`)

  const parameter = focusParameterOf(survey)
  if (focusPlane && focusPlane.parameter !== parameter) {
    throw new InputError(
      `focusPlane is of ${focusPlane.parameter}, but what focuses is ${parameter}.`,
    )
  }
}

function checkStack(survey: SurveyInput): void {
  const { stack, channels = [] } = survey
  if (stack?.absolute && stack.parameter === focusParameterOf(survey)) {
    throw new InputError('An absolute stack would ignore the focus. Leave out one or the other.')
  }

  const planes = stack?.values?.length ?? stack?.points ?? 1
  const stray = channels.find(({ plane = 0 }) => plane >= planes)
  if (stray) {
    throw new InputError(
      `${stray.name}: there is no plane ${stray.plane}. The last is ${planes - 1}.`,
    )
  }
}

async function checkChannels(survey: SurveyInput, lab: Toolbox): Promise<void> {
  const { channel, channels } = survey
  if (channels && channel !== undefined) lookUp('channel', channel, channels, ({ name }) => name)

  const [site] = listedSites(survey)
  for (const each of channels ?? []) {
    for (const id of leftOutBy(each, survey, lab).filter((id) => site?.set?.[id] === undefined)) {
      const parameter = lab.parameter(id)
      const now = await goodReading(lab, parameter).catch(() => undefined)
      if (now !== undefined && isTarget(parameter, now)) continue

      throw new InputError(
        `Give ${id} for ${each.name} too, or it would inherit another channel's. It has no ` +
          'present value to go back to.',
      )
    }
  }
}

/** Sites at one place that differ only in height are a stack, which focusing would make one plane. */
function refuseFocusedStack(survey: SurveyInput, lab: Toolbox): void {
  const { focus } = survey
  if (!focus) return

  const { step: pixelSize } = fieldSizeOf(lab.imager(survey.imager), survey.field)
  const isHeight = (id: string) => id === focus.parameter || isLengthUnit(lab.parameter(id).unit)
  const heights = new Map<string, string>()

  for (const { x, y, set = {} } of listedSites(survey)) {
    const settings = Object.entries(set).sort(([a], [b]) => a.localeCompare(b))
    const others = settings.filter(([id]) => !isHeight(id))
    const place = JSON.stringify([Math.round(x / pixelSize), Math.round(y / pixelSize), others])
    const height = JSON.stringify(settings)

    if ((heights.get(place) ?? height) !== height) {
      throw new InputError(
        `Sites at (${x}, ${y}) differ only in height, and focus would bring them all to one ` +
          'plane. Give one site there, and a stack.',
      )
    }
    heights.set(place, height)
  }
}
