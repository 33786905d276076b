import type { Point } from '../../../common/frames/frame.ts'
import type { Range } from '../../../instruments/contract.ts'
import { AXES, type Axis, type LabImager } from '../../executor/lab-imager.ts'
import { isWritable } from '../../executor/lab-parameter.ts'
import { parseInput } from '../../executor/parse-input.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import type { GrantTerm, Values } from '../../store/records.ts'
import {
  type Area,
  centresWithin,
  images,
  type Size,
  sets,
  setsDuring,
} from '../../tasks/grant-terms.ts'
import { autofocusGrant } from '../autofocus/autofocus-grant.ts'
import { AutofocusInput } from '../autofocus/autofocus-input.ts'
import { MOST_LAG } from '../camera-lag.ts'
import { trackGrant } from '../track/track-grant.ts'
import { TrackInput } from '../track/track-input.ts'
import { checkSurvey } from './checks.ts'
import { focusInput, reachOf, trackInput } from './child-inputs.ts'
import { checkFocusPlane, probesOf, probingOf } from './focus-plane.ts'
import { holdTerms } from './hold.ts'
import { countExposures, countPasses, countVisits, planOf } from './plan.ts'
import { settingTerms } from './setting-terms.ts'
import { countSites, coverOf, expectedTile, siteAt, spanOfSites } from './sites.ts'
import type { SurveyInput } from './survey-input.ts'

/** Covers the children too. Each is also held to its own, narrower grant. */
export async function surveyGrant(
  survey: SurveyInput,
  lab: Toolbox,
  folder: string,
  origins?: Values,
) {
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
  const settings = await settingTerms({ survey, lab, plan, span, origins })
  const light = await setsDuring(lab, during ?? {})
  return [acquiring, ...settings, ...stages, ...holdTerms(survey, lab), ...light]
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
