/** Where a search may go, and with what, as its input and the lab settle it. */

import type { Field, Point } from '../../../common/frames/frame.ts'
import { clamp } from '../../../common/numbers.ts'
import type { Range } from '../../../instruments/contract.ts'
import { AXES, type Axis, type LabImager } from '../../executor/lab-imager.ts'
import { isWritable } from '../../executor/lab-parameter.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import { type Area, centresWithin } from '../../tasks/grant-terms.ts'
import { countTiles } from '../tiles.ts'
import type { SearchInput } from './search-input.ts'

export type FieldSize = Omit<Field, Axis>

export type Ground = {
  readonly imager: LabImager
  readonly area: Area
  readonly field: FieldSize
  /** Where a field may be centred: in the area, as far as the limits allow. */
  readonly centres: Area
  readonly budget: number
}

/** Neighbouring tiles share at most this much of a field. */
export const MOST_OVERLAP = 0.5

const SPARE_IMAGES = 16

export function groundOf(input: SearchInput, lab: Toolbox): Ground {
  const { area } = input
  const imager = lab.imager(input.imager)
  const field = fieldSizeOf(imager, input.field)
  const allowed = centresWithin(imager, field)

  const along = (axis: Axis): Range => {
    const [low, high] = allowed[axis]
    if (low > high) return allowed[axis]
    return [clamp(area[axis][0], low, high), clamp(area[axis][1], low, high)]
  }
  const budget = input.budget ?? ampleBudget(imager, area, field)
  return { imager, area, field, centres: { x: along('x'), y: along('y') }, budget }
}

export function nearestCentre({ centres }: Ground, { x, y }: Point): Point {
  return { x: clamp(x, ...centres.x), y: clamp(y, ...centres.y) }
}

/** The axes that can be moved without taking an image: both, or none. */
export function stageOf({ axes }: LabImager) {
  if (!axes || !AXES.every((axis) => isWritable(axes[axis]))) return []
  return AXES.map((axis) => ({ axis, parameter: axes[axis] }))
}

/** Two looks at each tile of the densest plan, even if a camera gives only its usual field. */
function ampleBudget({ driver }: LabImager, area: Area, field: FieldSize): number {
  const width = Math.min(field.width, driver.defaultField.width)
  const height = Math.min(field.height, driver.defaultField.height)
  return 2 * countTiles(area, { width, height }, MOST_OVERLAP) + SPARE_IMAGES
}
