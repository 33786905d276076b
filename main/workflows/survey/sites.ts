/** The places that a survey visits: the listed sites, or the tiles of its area. */
import { InputError } from '../../../common/errors.ts'
import type { FrameShape } from '../../../common/frames/frame.ts'
import { shapeOfField } from '../../../common/frames/geometry.ts'
import { invert, type Matrix } from '../../../common/frames/matrix.ts'
import { formatNumber, formatValue, withoutNoise } from '../../../common/frames/units.ts'
import { rangeOf } from '../../../common/numbers.ts'
import { trueMatrixOf } from '../../executor/calibration.ts'
import type { LabImager } from '../../executor/lab-imager.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import type { Area, Size } from '../../tasks/grant-terms.ts'
import { countTiles, spreadTiles, tileAt } from '../tiles.ts'
import { type Plan, planOf } from './plan.ts'
import { listedSites, MOST_SITES, overlapOf, type Site, type SurveyInput } from './survey-input.ts'

export type TileShape = Pick<FrameShape, 'width' | 'height'> & { readonly matrix: Matrix }

/** `cover` is the upright rectangle of the sample that one image is sure to show. */
export function countSites(survey: SurveyInput, cover: Size): number {
  const { area, sites = [] } = survey
  const count = area ? countTiles(area, cover, overlapOf(survey)) : sites.length
  if (count <= MOST_SITES) return count

  throw new InputError(`The area takes ${count} tiles, and the limit is ${MOST_SITES}.`)
}

/** As it looks before the run has begun. */
export function expectedPlan(survey: SurveyInput, imager: LabImager): Plan {
  return planOf(survey, countSites(survey, coverOf(expectedTile(survey, imager))))
}

export function siteAt(survey: SurveyInput, cover: Size, index: number): Site {
  const { area } = survey
  const site = area ? tileAt(area, cover, overlapOf(survey), index) : listedSites(survey)[index]
  if (!site) throw new RangeError(`There is no site ${index}.`)
  return site
}

/** The smallest rectangle that holds every site. */
export function spanOfSites(survey: SurveyInput, cover: Size): Area {
  const { area } = survey

  function along(axis: 'x' | 'y', length: number) {
    const centres = area
      ? spreadTiles(area[axis], length, overlapOf(survey))
      : listedSites(survey).map((site) => site[axis])
    return rangeOf(centres)
  }
  return { x: along('x', cover.width), y: along('y', cover.height) }
}

/** The frames to expect: as they were asked for, unless a calibration knows better. */
export function expectedTile({ field }: SurveyInput, imager: LabImager): TileShape {
  const asked = shapeOfField({ x: 0, y: 0, ...fieldSizeOf(imager, field) }, imager.driver.unit)
  const calibration = imager.calibrations.current()
  if (calibration && !calibration.reported) return calibration

  const matrix = calibration && trueMatrixOf(asked, calibration)
  return { width: asked.width, height: asked.height, matrix: matrix ?? asked.geometry }
}

/** The largest upright rectangle, of the shape of its bounding box, inside a frame at any angle. */
export function coverOf({ width, height, matrix }: TileShape): Size {
  const { perColumn, perRow } = matrix
  const wide = width * Math.abs(perColumn.x) + height * Math.abs(perRow.x)
  const high = width * Math.abs(perColumn.y) + height * Math.abs(perRow.y)

  const { columns, rows } = pixelsAcross({ width: wide, height: high }, matrix)
  const share = Math.min(width / columns, height / rows)
  return { width: withoutNoise(wide * share, wide), height: withoutNoise(high * share, high) }
}

/** How many columns and rows it takes to hold an upright rectangle of the sample. */
export function pixelsAcross({ width, height }: Size, matrix: Matrix) {
  const { perColumn: perX, perRow: perY } = invert(matrix)
  return {
    columns: width * Math.abs(perX.x) + height * Math.abs(perY.x),
    rows: width * Math.abs(perX.y) + height * Math.abs(perY.y),
  }
}

/** A camera may deliver less than was asked for. It is better to hear that at the first tile. */
export function checkCover(
  survey: SurveyInput,
  imager: LabImager,
  planned: Size,
  frame: FrameShape,
) {
  const calibration = imager.calibrations.current()
  if (!frame.geometry && calibration && survey.area) {
    throw new Error(
      `${survey.imager} was calibrated at ${calibration.width} × ${calibration.height} pixels, and ` +
        `now gives ${frame.width} × ${frame.height}, so the tiles may leave gaps. Run calibrate again.`,
    )
  }
  if (!frame.geometry && (survey.stitch || survey.track)) {
    throw new Error(
      `${survey.imager} gives no pixel size to track or stitch by. Run calibrate first.`,
    )
  }
  if (!frame.geometry || !survey.area) return

  const stride = 1 - overlapOf(survey)
  const apart = { width: planned.width * stride, height: planned.height * stride }
  const { columns, rows } = pixelsAcross(apart, frame.geometry)
  if (columns <= frame.width + 1 && rows <= frame.height + 1) return

  const { width, height } = coverOf({ ...frame, matrix: frame.geometry })
  throw new Error(
    `A frame of ${survey.imager} covers only ${formatNumber(width)} × ` +
      `${formatValue(height, frame.geometry.unit)}, so the tiles would leave gaps. Start again ` +
      "with that as the field's width and height.",
  )
}
