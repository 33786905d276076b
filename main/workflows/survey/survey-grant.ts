import { InputError } from '../../../common/errors.ts'
import type { Point } from '../../../common/frames/frame.ts'
import { isLengthUnit } from '../../../common/frames/units.ts'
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
import { type Area, centresWithin, images, type Size, sets } from '../../tasks/grant-terms.ts'
import { autofocusGrant } from '../autofocus/autofocus-grant.ts'
import { AutofocusInput } from '../autofocus/autofocus-input.ts'
import { MOST_LAG } from '../camera-lag.ts'
import { trackGrant } from '../track/track-grant.ts'
import { TrackInput } from '../track/track-input.ts'
import { focusInput, reachOf, trackInput } from './child-inputs.ts'
import { countSites, coverOf, expectedTile, siteAt, spanOfSites } from './sites.ts'
import { listedSites, type SurveyInput } from './survey-input.ts'

/** Covers the children too. Each is also held to its own, narrower grant. */
export async function surveyGrant(survey: SurveyInput, lab: Toolbox, folder: string) {
  const imager = lab.imager(survey.imager)
  const size = fieldSizeOf(imager, survey.field)
  const cover = coverOf(expectedTile(survey, imager))
  const visits = countSites(survey, cover) * survey.times
  refuseFocusedStack(survey, lab, size.step)

  // Every site must be within the limits, though the search around one may be cut short by them.
  const span = spanOfSites(survey, cover)
  images(imager, { size, centres: span })
  const centres = survey.track ? withRoomToDrift(span, survey, imager, size) : span

  const first = siteAt(survey, cover, 0)
  const field = { ...survey.field, x: first.x, y: first.y }
  await lab.plan(`${imager.name}.acquire_image`, field, folder)

  const extra = await imagesToAlign(survey, lab, clearOfLimits(imager, size, first), folder)
  const times = visits * (1 + extra)

  const stages = AXES.flatMap((axis) => {
    const stage = imager.axes?.[axis]
    const isSet = stage && isWritable(stage) && (survey.track || survey.returnToStart)
    return isSet ? sets(stage, centres[axis], { returns: survey.returnToStart }) : []
  })
  const acquiring = images(imager, { size, centres }, { times, retakes: survey.retakes })
  return [acquiring, ...settingTerms(survey, lab), ...stages]
}

/** What `returnToStart` puts back. Numbers come first, so that a shutter opens only in place. */
export function movedBy(survey: SurveyInput, lab: Toolbox): LabParameter[] {
  const stages = Object.values(lab.imager(survey.imager).axes ?? {}).filter(isWritable)
  const settings = settingsOf(survey).map((id) => lab.parameter(id))
  const isWord = ({ driver }: LabParameter) => Number(driver.kind !== 'number')
  return [...stages, ...settings].sort((a, b) => isWord(a) - isWord(b))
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

function settingsOf(survey: SurveyInput): string[] {
  const { focus } = survey
  const given = listedSites(survey).flatMap(({ set = {} }) => Object.keys(set))
  return [...new Set(focus ? [focus.parameter, ...given] : given)]
}

function settingTerms(survey: SurveyInput, lab: Toolbox): GrantTerm[] {
  const { focus, returnToStart: returns } = survey
  const sites = listedSites(survey)
  const axes = Object.values(lab.imager(survey.imager).axes ?? {})

  return settingsOf(survey).map((id) => {
    const parameter = lab.parameter(id)
    const values = sites.flatMap(({ set }) => set?.[id] ?? [])
    if (axes.includes(parameter)) throw new InputError(`${id} is set by a site's x and y.`)
    if (id === focus?.parameter) {
      checkFocusValues(parameter, focus.range, values)
      return sets(parameter, focus.range, { returns })
    }

    if (values.length < sites.length) {
      throw new InputError(`Give ${id} for every site or for none, or one would inherit another's.`)
    }
    return valuesTerm(parameter, values, returns)
  })
}

/** Sites at one place that differ only in height are a stack, which focusing would make one plane. */
function refuseFocusedStack(survey: SurveyInput, lab: Toolbox, pixelSize: number): void {
  const { focus } = survey
  if (!focus) return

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
          'plane. For a stack, leave focus out.',
      )
    }
    heights.set(place, height)
  }
}

function checkFocusValues(parameter: LabParameter, range: Range, values: readonly Value[]): void {
  const stray = values.find((value) => typeof value !== 'number' || !isWithin(value, range))
  if (stray === undefined) return

  const allowed = formatRange(range, parameter.unit)
  throw new InputError(`${parameter.id}: a site's ${stray} is outside the focus range ${allowed}.`)
}

function valuesTerm(
  parameter: LabParameter,
  values: readonly Value[],
  returns: boolean,
): GrantTerm {
  const { id, instrument, driver } = parameter
  if (driver.kind === 'number') {
    const numbers = values.filter((value) => typeof value === 'number')
    if (numbers.length < values.length) throw new InputError(`${id} takes a number.`)
    return sets(parameter, rangeOf(numbers), { returns })
  }

  const choices = [...new Set(values.map(String))]
  if (!isWritable(parameter)) throw new InputError(`${id} is read-only.`)
  if (driver.kind === 'text') {
    for (const value of values) checkSettable(parameter, value)
  } else if (values.some((value) => typeof value !== 'string' || !driver.choices.includes(value))) {
    throw new InputError(`${id} takes one of these words: ${driver.choices.join(', ')}.`)
  }
  return { tool: `${instrument}.set`, ranges: { [id]: choices }, returns }
}
