/** Measurements as curves. */

import type { Quantity, Run } from '../../main/store/records.ts'
import type { Series } from './series.ts'
import { thinned } from './thin.ts'

/**
 * A value against the one axis in rising order, or with several against the order of measuring.
 * A long one is thinned, but always has the point with the index `picked`.
 */
export function curveOf(points: Series, name: string, picked = -1, along?: string) {
  const axis = axisAlong(points, along)
  const drawn = thinned(points.length, (index) => points.valueAt(index, name))
  if (picked >= 0 && !drawn.includes(picked)) drawn.push(picked)

  return drawn
    .map((index) => {
      const x = axis ? points.placeAt(index, axis.name) : index + 1
      const y = points.valueAt(index, name)
      return { x, y: Number.isFinite(y) ? y : null, error: points.errorAt(index, name), index }
    })
    .filter(({ x }) => Number.isFinite(x))
    .sort((a, b) => a.x - b.x)
}

/** What a curve is drawn against: its only position, or of several the one that is named. */
export function axisAlong(points: Series, along?: string): Quantity | undefined {
  const position = points.at(0)?.position ?? []
  return position.length === 1 ? position[0] : position.find(({ name }) => name === along)
}

/** The parameter of a scan along one line. Others may have moved together with it. */
export function soleAxisOf({ presentation: { grid } }: Run): string | undefined {
  return grid?.length === 1 ? grid[0]?.parameter : undefined
}

/** A level that readings are held to. */
export type Threshold = { readonly name: string; readonly value: number }

export function thresholdsOf({ presentation }: Run): Threshold[] {
  return Object.entries(presentation.thresholds ?? {}).map(([name, value]) => ({ name, value }))
}

export function numberOf(quantity: Quantity | undefined): number {
  return typeof quantity?.value === 'number' ? quantity.value : Number.NaN
}
