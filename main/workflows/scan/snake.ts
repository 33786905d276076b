import { withoutNoise } from '../../../common/frames/units.ts'
import { type Axis, countPoints } from './scan-input.ts'

/**
 * The targets of the grid's `index`th point. Each axis but the first reverses on every other pass,
 * so that only one axis moves between two points.
 */
export function snakePoint(axes: readonly Axis[], index: number): number[] {
  return axes.map((axis, depth) => {
    const advances = Math.floor(index / countPoints(axes.slice(depth + 1)))
    const along = advances % axis.points
    const isReversed = Math.floor(advances / axis.points) % 2 === 1
    return valueAlong(axis, isReversed ? axis.points - 1 - along : along)
  })
}

/** The ends are exact, since they may lie on the limits, and 0.1 + 0.2 is 0.3. */
function valueAlong({ from, to, points }: Axis, index: number): number {
  if (index === 0) return from
  if (index === points - 1) return to

  return withoutNoise(from + ((to - from) * index) / (points - 1), Math.abs(from) + Math.abs(to))
}
