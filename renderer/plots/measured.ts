/** Measurements as curves and maps. */

import { clamp } from '../../common/numbers.ts'
import type { GridAxis } from '../../common/presentation-schema.ts'
import type { Quantity, Run } from '../../main/store/records.ts'
import type { Series } from './series.ts'
import { thinned } from './thin.ts'

export type Grid = {
  readonly x: GridAxis
  readonly y: GridAxis
  /** Row by row from the low end of each axis, with NaN where nothing has been measured. */
  readonly values: Float64Array
}

/**
 * A value against the one axis in rising order, or with several against the order of measuring.
 * A long one is thinned, but always has the point with the index `picked`.
 */
export function curveOf(points: Series, name: string, picked = -1) {
  const [axis, secondAxis] = points.at(0)?.position ?? []
  const drawn = thinned(points.length, (index) => points.valueAt(index, name))
  if (picked >= 0 && !drawn.includes(picked)) drawn.push(picked)

  return drawn
    .map((index) => {
      const x = axis && !secondAxis ? points.placeAt(index, axis.name) : index + 1
      const y = points.valueAt(index, name)
      return { x, y: Number.isFinite(y) ? y : null, index }
    })
    .filter(({ x }) => Number.isFinite(x))
    .sort((a, b) => a.x - b.x)
}

/** A level that readings are held to. */
export type Threshold = { readonly name: string; readonly value: number }

export function thresholdsOf({ presentation }: Run): Threshold[] {
  return Object.entries(presentation.thresholds ?? {}).map(([name, value]) => ({ name, value }))
}

/** A value over a scan's two fastest axes. Of a third, the slice in hand is shown. */
export function gridOf(points: Series, name: string, axes: readonly GridAxis[]): Grid | undefined {
  const [fast, slow, held] = axes.toReversed()
  const latest = points.length - 1
  if (!fast || !slow || latest < 0) return undefined

  // A map of the stage lies the same way up as an image.
  const isTurned = fast.parameter.endsWith('.y') || slow.parameter.endsWith('.x')
  const [x, y] = isTurned ? [slow, fast] : [fast, slow]

  const values = new Float64Array(x.points * y.points).fill(Number.NaN)
  const cellAt = (index: number, axis: GridAxis) =>
    cellOf(points.placeAt(index, axis.parameter), axis)

  for (let index = 0; index <= latest; index++) {
    if (held && cellAt(index, held) !== cellAt(latest, held)) continue
    values[cellAt(index, y) * x.points + cellAt(index, x)] = points.valueAt(index, name)
  }
  return { x, y, values }
}

/** A position is a readback, so it lies near its point of the grid and seldom on it. */
function cellOf(place: number, { from, to, points }: GridAxis): number {
  const share = (place - Math.min(from, to)) / Math.abs(to - from) || 0
  return Math.round(clamp(share, 0, 1) * (points - 1))
}

export function numberOf(quantity: Quantity | undefined): number {
  return typeof quantity?.value === 'number' ? quantity.value : Number.NaN
}
