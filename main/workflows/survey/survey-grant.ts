import { InputError } from '../../../common/errors.ts'
import type { Point } from '../../../common/frames/frame.ts'
import { rangeOf } from '../../../common/numbers.ts'
import type { Range, Value } from '../../../instruments/contract.ts'
import { AXES, type Axis, type LabImager } from '../../executor/lab-imager.ts'
import { isWritable, type LabParameter } from '../../executor/lab-parameter.ts'
import { formatRange, isWithin } from '../../executor/limits.ts'
import { checkSettable } from '../../executor/named-position.ts'
import { parseInput } from '../../executor/parse-input.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import type { GrantTerm } from '../../store/records.ts'
import {
  type Area,
  centresWithin,
  images,
  type Size,
  sets,
  setsAbout,
  setsDuring,
  setsTo,
} from '../../tasks/grant-terms.ts'
import { autofocusGrant } from '../autofocus/autofocus-grant.ts'
import { AutofocusInput } from '../autofocus/autofocus-input.ts'
import { MOST_LAG } from '../camera-lag.ts'
import { trackGrant } from '../track/track-grant.ts'
import { TrackInput } from '../track/track-input.ts'
import { checkSurvey } from './checks.ts'
import { focusInput, reachOf, trackInput } from './child-inputs.ts'
import {
  channelAt,
  countExposures,
  countPasses,
  countVisits,
  heightsOf,
  type Plan,
  planOf,
  searchHeightOf,
} from './plan.ts'
import { givenBy, heightParameterOf, raised } from './settings.ts'
import { countSites, coverOf, expectedTile, siteAt, spanOfSites } from './sites.ts'
import { listedSites, type SurveyInput } from './survey-input.ts'

/** Covers the children too. Each is also held to its own, narrower grant. */
export async function surveyGrant(survey: SurveyInput, lab: Toolbox, folder: string) {
  const imager = lab.imager(survey.imager)
  const size = fieldSizeOf(imager, survey.field)
  const cover = coverOf(expectedTile(survey, imager))
  const plan = planOf(survey, countSites(survey, cover))
  await checkSurvey(survey, lab)

  // Every site must be within the limits, though the search around one may be cut short by them.
  const span = spanOfSites(survey, cover)
  images(imager, { size, centres: span })
  const centres = survey.track ? withRoomToDrift(span, survey, imager, size) : span

  const first = siteAt(survey, cover, 0)
  const field = { ...survey.field, x: first.x, y: first.y }
  await lab.plan(`${imager.name}.acquire_image`, field, folder)

  const extra = await imagesToAlign(survey, lab, clearOfLimits(imager, size, first), folder)
  const times = countExposures(plan) + countPasses(plan) * countVisits(plan) * extra

  const { track, returnToStart, during } = survey
  const stages = AXES.flatMap((axis) => {
    const stage = imager.axes?.[axis]
    const isSet = stage && isWritable(stage) && (track || returnToStart || during)
    return isSet ? sets(stage, centres[axis], { returns: returnToStart }) : []
  })
  const acquiring = images(imager, { size, centres }, { times, retakes: survey.retakes })
  const settings = await settingTerms(survey, lab, plan)
  return [acquiring, ...settings, ...stages, ...(await setsDuring(lab, during ?? {}))]
}

/**
 * What `returnToStart` puts back. A channel's presets come first, since they may move the rest, and
 * then the numbers, so that a shutter opens only in place.
 */
export function movedBy(survey: SurveyInput, lab: Toolbox): LabParameter[] {
  const stages = Object.values(lab.imager(survey.imager).axes ?? {}).filter(isWritable)
  const settings = settingsOf(survey, lab).map((id) => lab.parameter(id))

  function turnOf({ id, driver }: LabParameter): number {
    if (driver.kind === 'number') return 1
    return driver.alsoChanges && survey.channels?.some(({ set = {} }) => id in set) ? 0 : 2
  }
  return [...stages, ...settings].sort((a, b) => turnOf(a) - turnOf(b))
}

function withRoomToDrift(span: Area, survey: SurveyInput, imager: LabImager, size: Size): Area {
  const { side, radius, maxDrift } = reachOf(survey, imager)
  const allowed = centresWithin(imager, size)

  // Each of a visit's two autofocus runs may follow the image by a field.
  const reach = maxDrift + Math.max(radius, survey.focus ? 2 * side : 0)
  const along = (axis: Axis): Range => [
    Math.max(span[axis][0] - reach, allowed[axis][0]),
    Math.min(span[axis][1] + reach, allowed[axis][1]),
  ]
  return { x: along('x'), y: along('y') }
}

/** The place at which the limits cut a search least short. */
function clearOfLimits(imager: LabImager, size: Size, anywhere: Point): Point {
  const allowed = centresWithin(imager, size)
  const along = (axis: Axis) => {
    const middle = (allowed[axis][0] + allowed[axis][1]) / 2
    return Number.isFinite(middle) ? middle : anywhere[axis]
  }
  return { x: along('x'), y: along('y') }
}

/** The most images that the children take at one visit. Their grants also check their inputs. */
async function imagesToAlign(survey: SurveyInput, lab: Toolbox, { x, y }: Point, folder: string) {
  const { track, focus } = survey
  const imager = lab.imager(survey.imager)
  const countIn = (terms: readonly GrantTerm[]) => {
    return terms.find(({ tool }) => tool === `${imager.name}.acquire_image`)?.times ?? 0
  }
  let count = 0

  if (track) {
    const input = parseInput('track', TrackInput, trackInput(survey, imager, { x, y }, 1))
    count += countIn(await trackGrant(input, lab))
  }
  if (focus) {
    const asked = focusInput(survey, focus, { centre: { x, y }, range: focus.range, follow: false })
    const input = parseInput('focus', AutofocusInput, asked)
    count += 2 * countIn(await autofocusGrant(input, lab, folder)) + MOST_LAG
  }
  return count
}

/** All that the sites, the channels, the stack and the focus set. */
function settingsOf(survey: SurveyInput, lab: Toolbox): string[] {
  const ofSites = listedSites(survey).flatMap(({ set = {} }) => Object.keys(set))
  const ofChannels = (survey.channels ?? []).flatMap((each) =>
    Object.keys(givenBy(each, survey, lab)),
  )
  const heights = [survey.focus?.parameter ?? [], heightParameterOf(survey, lab) ?? []].flat()
  return [...new Set([...heights, ...ofSites, ...ofChannels])]
}

async function settingTerms(survey: SurveyInput, lab: Toolbox, plan: Plan): Promise<GrantTerm[]> {
  const terms = settingsOf(survey, lab).map((id) => {
    const parameter = lab.parameter(id)
    const given = listedSites(survey).flatMap(({ set }) => set?.[id] ?? [])
    const isHeight = id === survey.focus?.parameter || id === heightParameterOf(survey, lab)
    return isHeight
      ? heightTerms(survey, lab, plan, parameter, given)
      : [valuesTerm(survey, lab, parameter, given)]
  })
  return (await Promise.all(terms)).flat()
}

function valuesTerm(survey: SurveyInput, lab: Toolbox, parameter: LabParameter, given: Value[]) {
  const { channels = [], returnToStart } = survey
  const { id } = parameter
  if (given.length > 0 && given.length < listedSites(survey).length) {
    throw new InputError(`Give ${id} for every site or for none, or one would inherit another's.`)
  }

  const ofChannels = channels.flatMap((channel) => givenBy(channel, survey, lab)[id] ?? [])
  const isLeftOut = given.length === 0 && ofChannels.length < channels.length
  return setsTo(parameter, [...given, ...ofChannels], { returns: returnToStart || isLeftOut })
}

/** `given` are the sites' own heights. Those that have none are about where the run begins. */
async function heightTerms(
  survey: SurveyInput,
  lab: Toolbox,
  plan: Plan,
  parameter: LabParameter,
  given: readonly Value[],
): Promise<GrantTerm[]> {
  const { focus, stack, area, returnToStart: returns } = survey
  const isRaised = parameter.id === heightParameterOf(survey, lab)
  const offset = isRaised ? channelAt(plan, plan.lead).offset : 0
  const heights = [searchHeightOf(plan), ...heightsOf(plan)]
  const [below, above] = isRaised ? rangeOf([0, ...heights]) : [0, 0]
  const about = (bases: readonly Value[]) => {
    const [low, high] = rangeOf(bases.map(Number))
    return sets(parameter, [raised(low, below), raised(high, above)], { returns })
  }

  if (parameter.id === focus?.parameter) {
    checkFocusValues(parameter, focus.range, given)
    return [about([...focus.range, ...focus.range.map((end) => raised(end, -offset))])]
  }
  for (const value of given) checkSettable(parameter, value)
  if (stack?.absolute) return [setsTo(parameter, [...heights, ...given], { returns: true })]

  const isAboutStart = area || given.length < listedSites(survey).length
  return [
    ...(given.length > 0 ? [about(given)] : []),
    ...(isAboutStart ? [await setsAbout(lab, parameter, [below, above])] : []),
  ]
}

function checkFocusValues(parameter: LabParameter, range: Range, values: readonly Value[]): void {
  const stray = values.find((value) => typeof value !== 'number' || !isWithin(value, range))
  if (stray === undefined) return

  const allowed = formatRange(range, parameter.unit)
  throw new InputError(`${parameter.id}: a site's ${stray} is outside the focus range ${allowed}.`)
}
