/** A plane through a few focused points gives the focus of every site that has none of its own. */
import { InputError } from '../../../common/errors.ts'
import type { Point } from '../../../common/frames/frame.ts'
import { formatValue, withoutNoise } from '../../../common/frames/units.ts'
import { clamp } from '../../../common/numbers.ts'
import { areInLine, fitTilt, type Height, heightOn, residualOf } from '../../analysis/tilt.ts'
import { valuesOfPosition } from '../../executor/named-position.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { Size } from '../../tasks/grant-terms.ts'
import { countSites, siteAt } from './sites.ts'
import type { Focusing, Site, SurveyInput } from './survey-input.ts'

const IN_A_LINE = 'lie in a line, which tells nothing of the tilt across it.'

/** Replaces each named position by its place and focus, so that the run records them. */
export function withPlanePoints(survey: SurveyInput, lab: Toolbox): SurveyInput {
  const { focusPlane, imager } = survey
  if (!focusPlane || typeof focusPlane.points === 'number') return survey

  const { axes } = lab.imager(imager)
  const points = focusPlane.points.map((point) => {
    if (typeof point !== 'string') return point

    const { name, values } = valuesOfPosition(lab, point)
    const along = (id = 'place') => {
      const value = values[id]
      if (typeof value === 'number') return value
      throw new InputError(`The position "${name}" has no ${id} for the focus plane.`)
    }
    return { x: along(axes?.x.id), y: along(axes?.y.id), z: along(focusPlane.parameter) }
  })
  return { ...survey, focusPlane: { ...focusPlane, points } }
}

/** None if the survey is to measure them. `withPlanePoints` has replaced any names. */
export function givenPoints({ focusPlane }: SurveyInput): readonly Height[] {
  return Array.isArray(focusPlane?.points) ? (focusPlane.points as Height[]) : []
}

/** How the survey is to focus at each of its `probes`, if it has any. */
export function probingOf({ focusPlane }: SurveyInput): Focusing | undefined {
  if (!focusPlane?.range) return undefined

  const { parameter, range, budget, method } = focusPlane
  return { parameter, range, budget, method }
}

/** The numbers of the sites at which it is to autofocus: each as far from the others as can be. */
export function probesOf(survey: SurveyInput, cover: Size): number[] {
  const count = survey.focusPlane?.points
  if (typeof count !== 'number') return []

  const sites = Array.from({ length: countSites(survey, cover) }, (_, at) =>
    siteAt(survey, cover, at),
  )
  const probes: Point[] = []
  const furthestFrom = (from: readonly Point[]) => {
    const gaps = sites.map(({ x, y }) =>
      Math.min(...from.map((it) => Math.hypot(it.x - x, it.y - y))),
    )
    return gaps.indexOf(gaps.reduce((a, b) => Math.max(a, b)))
  }

  return Array.from({ length: Math.min(count, sites.length) }, () => {
    const at = furthestFrom(probes.length > 0 ? probes : sites.slice(0, 1))
    probes.push(siteAt(survey, cover, at))
    return at
  }).toSorted((a, b) => a - b)
}

export function checkFocusPlane(survey: SurveyInput, cover: Size): void {
  if (!survey.focusPlane) return

  const probes = probesOf(survey, cover).map((at) => siteAt(survey, cover, at))
  if (!areInLine(probes.length > 0 ? probes : givenPoints(survey))) return

  throw new InputError(
    probes.length > 0
      ? `The sites ${IN_A_LINE} Use focus in place of focusPlane.`
      : `The points of focusPlane ${IN_A_LINE} Add one that is off that line.`,
  )
}

/** Of those that the survey has tried to focus at. */
export function checkMeasured(points: readonly Height[], tried: number): void {
  if (points.length >= 3 && !areInLine(points)) return

  const why = points.length < 3 ? 'and a plane needs three' : `and they ${IN_A_LINE.slice(0, -1)}`
  throw new Error(
    `Focus was found at ${points.length} of the ${tried} points of focusPlane, ${why}. ` +
      'Start again with more points or a wider range, or give the points yourself.',
  )
}

/** The site with the plane's focus. One that would leave the `range` stops at its end, in `doubt`. */
export function onPlane({ focusPlane }: SurveyInput, points: readonly Height[], site: Site) {
  if (!focusPlane || site.set?.[focusPlane.parameter] !== undefined) return { site }

  const height = heightAt(points, site)
  const focus = focusPlane.range ? clamp(height, ...focusPlane.range) : height
  return {
    site: { ...site, set: { ...site.set, [focusPlane.parameter]: focus } },
    doubt: focus === height ? undefined : 'The focus plane is outside its range here.',
  }
}

export function heightAt(points: readonly Height[], place: Point): number {
  const scale = Math.max(...points.map(({ z }) => Math.abs(z)))
  return withoutNoise(heightOn(fitTilt(points), place), 100 * scale)
}

/** For the survey's result. */
export function planeResultOf(points: readonly Height[]) {
  const { perX, perY } = fitTilt(points)
  return { points: points.length, perX, perY, residual: residualOf(points) }
}

/** For the approval card. */
export function describePlane(survey: SurveyInput, lab: Toolbox): string[] {
  const points = givenPoints(survey)
  if (!survey.focusPlane || points.length === 0) return []

  const residual = residualOf(points)
  const { unit } = lab.parameter(survey.focusPlane.parameter)
  const fit =
    residual === null
      ? 'A fourth would tell whether the sample is flat.'
      : `The furthest is ${formatValue(Number(residual.toPrecision(2)), unit)} from it.`
  return [`The focus follows a plane through ${points.length} points. ${fit}`]
}
