import { InputError } from '../../../common/errors.ts'
import type { Field, Point } from '../../../common/frames/frame.ts'
import { formatValue } from '../../../common/frames/units.ts'
import { clamp, rangeAround } from '../../../common/numbers.ts'
import type { Axis, LabImager } from '../../executor/lab-imager.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import { type Area, centresWithin } from '../../tasks/grant-terms.ts'
import { FRAMES_TO_MEASURE_LAG } from '../camera-lag.ts'
import type { TrackInput } from './track-input.ts'

export type SearchPlan = {
  readonly field: Field
  readonly radius: number
  /** Where a frame may be centred: within the radius along each axis, and within the limits. */
  readonly centres: Area
  /** Where to look, from the field itself outward. */
  readonly spiral: readonly Point[]
}

/** The most frames that a run takes to confirm and centre, beyond those of its spiral. */
export const MOST_LOOKS = 8

/** In shorter sides of the field, along each axis. Backlash is far less. */
const ASIDE = 1 / 8

/** In fields. Wherever the reference is, some frame then holds over a third of it. */
const SPACING = 0.8

const MOST_FRAMES = 2500

/** `home` is the field's centre, which must be within the limits. */
export function planSearch(input: TrackInput, imager: LabImager, home: Point): SearchPlan {
  const field = { ...home, ...fieldSizeOf(imager, input.field ?? {}) }
  const radius = input.radius ?? 2 * Math.max(field.width, field.height)
  const allowed = centresWithin(imager, field)

  const along = (axis: Axis) => rangeAround(home[axis], radius, allowed[axis])
  const centres = { x: along('x'), y: along('y') }
  const spacing = { x: SPACING * field.width, y: SPACING * field.height }

  const count = (axis: Axis) => 1 + (centres[axis][1] - centres[axis][0]) / spacing[axis]
  if (count('x') * count('y') > MOST_FRAMES) {
    throw new InputError(
      `A radius of ${formatValue(radius, imager.driver.unit)} could take more than ` +
        `${MOST_FRAMES} images. Use a smaller radius or a larger field.`,
    )
  }
  return { field, radius, centres, spiral: spiralOf(home, radius, centres, spacing) }
}

/** A look aside and a look back may come after all the others. */
export function mostImagesOf({ spiral }: SearchPlan): number {
  return spiral.length + MOST_LOOKS + 2 + FRAMES_TO_MEASURE_LAG
}

/** A place a little way from `point`, from which most of the same field is seen. */
export function asideOf({ field, centres }: SearchPlan, point: Point): Point {
  const step = ASIDE * Math.min(field.width, field.height)
  function along(axis: Axis): number {
    const [below, above] = [point[axis] - centres[axis][0], centres[axis][1] - point[axis]]
    return point[axis] + (below >= Math.min(step, above) ? -step : step)
  }
  return clampTo(centres, { x: along('x'), y: along('y') })
}

export function clampTo(area: Area, point: Point): Point {
  return { x: clamp(point.x, ...area.x), y: clamp(point.y, ...area.y) }
}

/** One frame for each cell of a grid that reaches into both the circle and the area. */
function spiralOf(home: Point, radius: number, centres: Area, spacing: Point): Point[] {
  function indices(axis: Axis): number[] {
    const cells = (length: number) => Math.max(0, Math.ceil(length / spacing[axis] - 0.501))
    const below = cells(home[axis] - centres[axis][0])
    const above = cells(centres[axis][1] - home[axis])
    return Array.from({ length: below + above + 1 }, (_, i) => i - below)
  }
  const gap = (cell: Point, axis: Axis) => Math.max(0, Math.abs(cell[axis]) - 0.5) * spacing[axis]
  const ring = ({ x, y }: Point) => Math.max(Math.abs(x), Math.abs(y))

  return indices('y')
    .flatMap((y) => indices('x').map((x) => ({ x, y })))
    .filter((cell) => Math.hypot(gap(cell, 'x'), gap(cell, 'y')) < radius)
    .sort((a, b) => ring(a) - ring(b) || Math.atan2(a.y, a.x) - Math.atan2(b.y, b.x))
    .map((cell) => {
      const away = { x: cell.x * spacing.x, y: cell.y * spacing.y }
      const scale = Math.min(1, radius / Math.hypot(away.x, away.y))
      return clampTo(centres, { x: home.x + scale * away.x, y: home.y + scale * away.y })
    })
}
