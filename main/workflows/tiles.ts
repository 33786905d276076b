import type { Point } from '../../common/frames/frame.ts'
import { withoutNoise } from '../../common/frames/units.ts'
import type { Range } from '../../instruments/contract.ts'
import type { Area, Size } from '../tasks/grant-terms.ts'

/** Without it, rounding would add a tile to an area that is a whole number of them. */
const SLACK = 1e-9

/**
 * The centres of the fewest fields that cover an area, row by row in snake order. Neighbours share
 * at least `overlap` of a field, from 0 up to but not including 1. No field leaves the area, except
 * along a side on which the area is the smaller: there it is centred.
 */
export function planTiles(area: Area, size: Size, overlap: number): Point[] {
  const length = countTiles(area, size, overlap)
  return Array.from({ length }, (_, index) => tileAt(area, size, overlap, index))
}

/** How many tiles `planTiles` would give. Use it to refuse a plan that is too large to list. */
export function countTiles(area: Area, size: Size, overlap: number): number {
  return countAlong(area.x, size.width, overlap) * countAlong(area.y, size.height, overlap)
}

/** One of the centres that `planTiles` would give, without listing the others. */
export function tileAt(area: Area, size: Size, overlap: number, index: number): Point {
  const columns = countAlong(area.x, size.width, overlap)
  const rows = countAlong(area.y, size.height, overlap)
  const row = Math.floor(index / columns)
  const column = row % 2 === 0 ? index % columns : columns - 1 - (index % columns)

  return {
    x: centreAlong(area.x, size.width, columns, column),
    y: centreAlong(area.y, size.height, rows, row),
  }
}

/** The centres along one side, evenly spaced and rising. */
export function spreadTiles(range: Range, length: number, overlap: number): number[] {
  const count = countAlong(range, length, overlap)
  return Array.from({ length: count }, (_, index) => centreAlong(range, length, count, index))
}

function centreAlong([low, high]: Range, length: number, count: number, index: number): number {
  const scale = Math.abs(low) + Math.abs(high)
  if (count === 1) return withoutNoise((low + high) / 2, scale)

  const first = low + length / 2
  const last = high - length / 2

  // The ends are exact, since their fields may touch the limits.
  if (index === 0) return first
  if (index === count - 1) return last
  return withoutNoise(first + ((last - first) * index) / (count - 1), scale)
}

function countAlong([low, high]: Range, length: number, overlap: number): number {
  if (!(overlap >= 0 && overlap < 1)) throw new RangeError(`An overlap of ${overlap} is no share.`)

  const strides = (high - low - length) / (length * (1 - overlap))
  return 1 + Math.max(0, Math.ceil(strides - SLACK))
}
