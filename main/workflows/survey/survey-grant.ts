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
import { checkFocusPlane, givenPoints, heightAt, probesOf, probingOf } from './focus-plane.ts'
import { holdTerms, lockRangeOf } from './hold.ts'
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
import { focusParameterOf, listedSites, type SurveyInput } from './survey-input.ts'

/** Covers the children too. Each is also held to its own, narrower grant. */
export async function surveyGrant(survey: SurveyInput, lab: Toolbox, folder: string) {
  const imager = lab.imager(survey.imager)
  const size = fieldSizeOf(imager, survey.field)
  const cover = coverOf(expectedTile(survey, imager))
  const plan = planOf(survey, countSites(survey, cover))
  await checkSurvey(survey, lab)
  checkFocusPlane(survey, cover)

  // Every site must be within the limits, though the search around one may be cut short by them.
  const span = spanOfSites(survey, cover)
  images(imager, { size, centres: span })
  const centres = withRoom(span, survey, imager, size)

  const first = siteAt(survey, cover, 0)
  const field = { ...survey.field, x: first.x, y: first.y }
  await lab.plan(`${imager.name}.acquire_image`, field, folder)

  const toAlign = (aligning: SurveyInput) => {
    return imagesToAlign(aligning, lab, clearOfLimits(imager, size, first), folder)
  }
  const toProbe = await toAlign({ ...survey, track: false, focus: probingOf(survey) })
  const times =
    countExposures(plan) +
    countPasses(plan) * countVisits(plan) * (await toAlign(survey)) +
    probesOf(survey, cover).length * toProbe

  const { track, returnToStart, during, hold } = survey
  const stages = AXES.flatMap((axis) => {
    const stage = imager.axes?.[axis]
    const isSet = stage && isWritable(stage) && (track || returnToStart || during || hold)
    return isSet ? sets(stage, centres[axis], { returns: returnToStart }) : []
  })
  const acquiring = images(imager, { size, centres }, { times, retakes: survey.retakes })
  const settings = await settingTerms(survey, lab, plan, span)
  const light = await setsDuring(lab, during ?? {})
  return [acquiring, ...settings, ...stages, ...holdTerms(survey, lab), ...light]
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

/** For drift, and for a site that the operator moves. */
function withRoom(span: Area, survey: SurveyInput, imager: LabImager, size: Size): Area {
  const { side, radius, maxDrift } = reachOf(survey, imager)
  const allowed = centresWithin(imager, size)

  // Each of a visit's two autofocus runs may follow the image by a field.
  const drift = survey.track ? maxDrift + Math.max(radius, survey.focus ? 2 * side : 0) : 0
  const reach = drift + (survey.leeway?.xy ?? 0)
  if (reach === 0) return span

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
  const heights = [focusParameterOf(survey) ?? [], heightParameterOf(survey, lab) ?? []].flat()
  return [...new Set([...heights, ...ofSites, ...ofChannels])]
}

async function settingTerms(survey: SurveyInput, lab: Toolbox, plan: Plan, span: Area) {
  const terms = settingsOf(survey, lab).map((id) => {
    const parameter = lab.parameter(id)
    const given = listedSites(survey).flatMap(({ set }) => set?.[id] ?? [])
    const isHeight = id === focusParameterOf(survey) || id === heightParameterOf(survey, lab)
    if (!isHeight) return [valuesTerm(survey, lab, parameter, given)]

    const onPlane = id === survey.focusPlane?.parameter ? planeHeights(survey, span) : []
    return heightTerms(survey, lab, plan, parameter, [...given, ...onPlane])
  })
  return (await Promise.all(terms)).flat()
}

/** Among them are the lowest and the highest focus that a plane through given points gives a site. */
function planeHeights(survey: SurveyInput, span: Area): number[] {
  const points = givenPoints(survey)
  const corners = span.x.flatMap((x) => span.y.map((y) => ({ x, y })))
  const places = survey.area ? corners : listedSites(survey)
  return points.length > 0 ? places.map((place) => heightAt(points, place)) : []
}

function valuesTerm(survey: SurveyInput, lab: Toolbox, parameter: LabParameter, given: Value[]) {
  const { channels = [], returnToStart } = survey
  const { id } = parameter
  if (given.length > 0 && given.length < listedSites(survey).length) {
    throw new InputError(`Give ${id} for every site or for none, or one would inherit another's.`)
  }

  const ofChannels = channels.flatMap((channel) => givenBy(channel, survey, lab)[id] ?? [])
  const isLeftOut = given.length === 0 && ofChannels.length < channels.length
  const room = id === `${survey.imager}.z` ? (survey.leeway?.z ?? 0) : 0
  const beside = room ? given.flatMap((value) => [raised(value, -room), raised(value, room)]) : []
  return setsTo(parameter, [...given, ...beside, ...ofChannels], {
    returns: returnToStart || isLeftOut,
  })
}

/** `given` are the sites' own heights. Those that have none are about where the run begins. */
async function heightTerms(
  survey: SurveyInput,
  lab: Toolbox,
  plan: Plan,
  parameter: LabParameter,
  given: readonly Value[],
): Promise<GrantTerm[]> {
  const { stack, area, leeway, returnToStart: returns } = survey
  const isRaised = parameter.id === heightParameterOf(survey, lab)
  const isFocus = parameter.id === focusParameterOf(survey)
  const heights = isRaised ? [searchHeightOf(plan), ...heightsOf(plan)] : []
  const [below, above] = rangeOf([0, ...heights])
  const about = (bases: readonly Value[], room = 0) => {
    const [low, high] = rangeOf(bases.map(Number))
    return sets(parameter, [raised(low, below - room), raised(high, above + room)], { returns })
  }

  const searching = survey.focus ?? probingOf(survey)
  const range = isFocus && (searching?.range ?? lockRangeOf(survey, lab))
  if (range) {
    checkFocusValues(parameter, range, given)
    const offset = searching && isRaised ? channelAt(plan, plan.lead).offset : 0
    return [about([...range, ...range.map((end) => raised(end, -offset))])]
  }

  for (const value of given) checkSettable(parameter, value)
  if (isRaised && stack?.absolute)
    return [setsTo(parameter, [...heights, ...given], { returns: true })]

  const room = leeway?.z ?? 0
  const isLacking = area ? given.length === 0 : given.length < listedSites(survey).length
  const terms = given.length > 0 ? [about(given, room)] : []
  if (!isLacking || !(isRaised || returns || room)) return terms
  return [...terms, await setsAbout(lab, parameter, [below - room, above + room])]
}

function checkFocusValues(parameter: LabParameter, range: Range, values: readonly Value[]): void {
  const stray = values.find((value) => typeof value !== 'number' || !isWithin(value, range))
  if (stray === undefined) return

  const allowed = formatRange(range, parameter.unit)
  throw new InputError(`${parameter.id}: a site's ${stray} is outside the focus range ${allowed}.`)
}
