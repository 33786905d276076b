/** Upright rectangles on the sample. */

import type { Point } from '../../common/frames/frame.ts'
import { displayUnit, formatNumber, withoutNoise } from '../../common/frames/units.ts'
import { clamp } from '../../common/numbers.ts'
import type { Range } from '../../instruments/contract.ts'
import type { Area } from '../../main/tasks/grant-terms.ts'
import type { Size } from '../ui/use-size.ts'
import { quantity } from '../ui/wording.ts'

export type { Area }

export const AXES = ['x', 'y'] as const

/** The least area that holds all of these points, of which there must be one. */
export function areaAround(points: readonly Point[]): Area {
  const along = (axis: keyof Point): Range => [
    points.reduce((low, point) => Math.min(low, point[axis]), Infinity),
    points.reduce((high, point) => Math.max(high, point[axis]), -Infinity),
  ]
  return { x: along('x'), y: along('y') }
}

export function cornersOf({ x, y }: Area): Point[] {
  return [
    { x: x[0], y: y[0] },
    { x: x[1], y: y[0] },
    { x: x[1], y: y[1] },
    { x: x[0], y: y[1] },
  ]
}

export function centreOf({ x, y }: Area): Point {
  const middle = ([low, high]: Range) => tidy((low + high) / 2, [low, high])
  return { x: middle(x), y: middle(y) }
}

export function sizeOf({ x, y }: Area): Size {
  return { width: tidy(x[1] - x[0], x), height: tidy(y[1] - y[0], y) }
}

/** All that fields of this size cover, if they are centred in the area. */
export function widened({ x, y }: Area, { width, height }: Size): Area {
  return { x: [x[0] - width / 2, x[1] + width / 2], y: [y[0] - height / 2, y[1] + height / 2] }
}

/** The part of `a` that lies in `b`. It has no size if they don't meet. */
export function sharedBy(a: Area, b: Area): Area {
  const along = (axis: keyof Point): Range => {
    return [clamp(a[axis][0], ...b[axis]), clamp(a[axis][1], ...b[axis])]
  }
  return { x: along('x'), y: along('y') }
}

export function overlapOf(a: Area, b: Area): number {
  const { width, height } = sizeOf(sharedBy(a, b))
  return width * height
}

/** Keeps only the decimals that mean something, for a place that is known to within `precision`. */
export function rounded({ x, y }: Point, precision: number): Point {
  const decimals = clamp(-Math.floor(Math.log10(precision)), 0, 15)
  return { x: Number(x.toFixed(decimals)) + 0, y: Number(y.toFixed(decimals)) + 0 }
}

/** "x -5 to 5 µm, y 0 to 2 µm", with every digit. */
export function describeArea(area: Area, unit: string): string {
  return AXES.map((axis) => `${axis} ${area[axis].join(' to ')} ${displayUnit(unit)}`).join(', ')
}

/** "10 × 2 µm" */
export function describeSize({ width, height }: Size, unit: string): string {
  return `${formatNumber(width)} × ${quantity(height, unit)}`
}

function tidy(value: number, [low, high]: Range): number {
  return withoutNoise(value, Math.abs(low) + Math.abs(high))
}
