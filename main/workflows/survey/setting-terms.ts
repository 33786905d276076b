/** The terms of a survey's grant for what its sites, channels, planes and focus set. */
import { InputError } from '../../../common/errors.ts'
import { rangeOf } from '../../../common/numbers.ts'
import type { Range, Value } from '../../../instruments/contract.ts'
import { isWritable, type LabParameter } from '../../executor/lab-parameter.ts'
import { formatRange, isWithin } from '../../executor/limits.ts'
import { checkSettable } from '../../executor/named-position.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { GrantTerm, Values } from '../../store/records.ts'
import { type Area, sets, setsAbout, setsTo } from '../../tasks/grant-terms.ts'
import { givenPoints, heightAt, probingOf } from './focus-plane.ts'
import { lockRangeOf } from './hold.ts'
import { channelAt, heightsOf, type Plan, searchHeightOf } from './plan.ts'
import { givenBy, heightParameterOf, raised } from './settings.ts'
import { focusParameterOf, listedSites, type SurveyInput } from './survey-input.ts'

interface Basis {
  readonly survey: SurveyInput
  readonly lab: Toolbox
  readonly plan: Plan
  /** The smallest rectangle that holds every site. */
  readonly span: Area
  /** Those of a branch, which inherits them. */
  readonly origins: Values | undefined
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

export async function settingTerms(basis: Basis): Promise<GrantTerm[]> {
  const { survey, lab, span } = basis
  const terms = settingsOf(survey, lab).map((id) => {
    const parameter = lab.parameter(id)
    const given = listedSites(survey).flatMap(({ set }) => set?.[id] ?? [])
    const isHeight = id === focusParameterOf(survey) || id === heightParameterOf(survey, lab)
    if (!isHeight) return [valuesTerm(survey, lab, parameter, given)]

    const onPlane = id === survey.focusPlane?.parameter ? planeHeights(survey, span) : []
    return heightTerms(basis, parameter, [...given, ...onPlane])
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
  { survey, lab, plan, origins }: Basis,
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
  return [...terms, await setsAbout(lab, parameter, [below - room, above + room], origins)]
}

function checkFocusValues(parameter: LabParameter, range: Range, values: readonly Value[]): void {
  const stray = values.find((value) => typeof value !== 'number' || !isWithin(value, range))
  if (stray === undefined) return

  const allowed = formatRange(range, parameter.unit)
  throw new InputError(`${parameter.id}: a site's ${stray} is outside the focus range ${allowed}.`)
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
