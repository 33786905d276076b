import type { Random } from '../../../common/random.ts'
import { anywhereIn, type Box, clearance, highest, type Vector } from './box.ts'

const DESIGNS_TRIED = 20
const POINTS_TRIED = 30

/** The best spread of several Latin hypercubes that keep away from `first`, as a short tour from it. */
export function openingDesign(first: Vector, count: number, random: Random): Vector[] {
  const designs = Array.from({ length: DESIGNS_TRIED }, () => {
    return latinHypercube(first.length, count, random)
  })
  const design = highest(designs, (points) => {
    return Math.min(...points.map((point, i) => clearance(point, [first, ...points.slice(0, i)])))
  })
  return tour(first, design)
}

/** A point in one of the larger gaps between those taken. */
export function inAGap(box: Box, taken: readonly Vector[], random: Random): Vector {
  const points = Array.from({ length: POINTS_TRIED }, () => anywhereIn(box, random))
  return highest(points, (point) => clearance(point, taken))
}

function latinHypercube(dimensions: number, count: number, random: Random): Vector[] {
  const points = Array.from({ length: count }, () => new Float64Array(dimensions))

  for (let axis = 0; axis < dimensions; axis++) {
    const drawn = points.map((point) => ({ point, lot: random.bits() }))
    for (const [stratum, { point }] of drawn.sort((a, b) => a.lot - b.lot).entries()) {
      point[axis] = random.between(stratum, stratum + 1) / count
    }
  }
  return points
}

function tour(from: Vector, points: readonly Vector[]): Vector[] {
  if (points.length === 0) return []

  const nearest = highest(points, (point) => -clearance(point, [from]))
  return [
    nearest,
    ...tour(
      nearest,
      points.filter((point) => point !== nearest),
    ),
  ]
}
