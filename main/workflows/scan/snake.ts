/** The order in which a scan visits its grid. */
import { type Axis, placeAlong, pointsAlong } from './axis.ts'

/** An axis, and those that move together with it. */
export type Dimension = readonly [Axis, ...Axis[]]

export function dimensionsOf(axes: readonly Axis[]): Dimension[] {
  const dimensions: [Axis, ...Axis[]][] = []
  for (const axis of axes) {
    const joined = axis.together ? dimensions.at(-1) : undefined
    if (joined) joined.push(axis)
    else dimensions.push([axis])
  }
  return dimensions
}

export function countPoints(axes: readonly Axis[]): number {
  return dimensionsOf(axes).reduce((count, [first]) => count * pointsAlong(first), 1)
}

/**
 * How far along each axis the grid's `index`th point is. Each dimension but the first reverses on
 * every other pass, so that only one moves between two points.
 */
export function snakeIndices(axes: readonly Axis[], index: number): number[] {
  const dimensions = dimensionsOf(axes)

  return dimensions.flatMap((dimension, depth) => {
    const points = pointsAlong(dimension[0])
    const advances = Math.floor(index / countPoints(dimensions.slice(depth + 1).flat()))
    const along = advances % points
    const isReversed = Math.floor(advances / points) % 2 === 1
    return dimension.map(() => (isReversed ? points - 1 - along : along))
  })
}

/** The places of the grid's `index`th point. That of a relative axis is an offset. */
export function snakePoint(axes: readonly Axis[], index: number): number[] {
  const indices = snakeIndices(axes, index)
  return axes.map((axis, depth) => placeAlong(axis, Number(indices[depth])))
}
