import { clamp } from '../../../common/numbers.ts'
import type { Random } from '../../../common/random.ts'
import type { Range } from '../../../instruments/contract.ts'

export type Vector = Float64Array

/** A range for each dimension. */
export type Box = readonly Range[]

export function unitBox(dimensions: number): Box {
  return Array.from({ length: dimensions }, () => [0, 1])
}

/** The point of the box that is nearest to `point`. */
export function clampInto(box: Box, point: Vector): Vector {
  return point.map((value, axis) => {
    const [low, high] = box[axis] ?? [value, value]
    return clamp(value, low, high)
  })
}

export function anywhereIn(box: Box, random: Random): Vector {
  return new Float64Array(box.map(([low, high]) => random.between(low, high)))
}

export function squaredDistance(a: Vector, b: Vector): number {
  let sum = 0
  for (let axis = 0; axis < a.length; axis++) {
    const difference = (a[axis] ?? 0) - (b[axis] ?? 0)
    sum += difference * difference
  }
  return sum
}

/** The distance to the nearest of `others`. */
export function clearance(point: Vector, others: readonly Vector[]): number {
  return Math.sqrt(Math.min(...others.map((other) => squaredDistance(point, other))))
}

/** The first of the items with the highest score. There must be at least one. */
export function highest<Item>(items: readonly Item[], score: (item: Item) => number): Item {
  const scored = items.map((item) => ({ item, score: score(item) }))
  return scored.reduce((best, each) => (each.score > best.score ? each : best)).item
}
