import type { Point } from '../../../../common/frames/frame.ts'
import type { Plane } from '../../fft.ts'
import { binned, boxBlurred, emptyPlane, mapped, quantileOf } from '../plane.ts'
import { alsoHiding, emptyMask, type Mask } from './mask.ts'

/** The stop is looked for in a copy of about this size. */
const SIDE = 128

/** The lit part is taken for a polygon with this many sides. */
const SIDES = 48

/** An edge that is wider than this share of the frame is only shading. */
const WIDEST_EDGE = 0.24

/** The shares of the middle's light that are tried, since shading may leave the edge much less. */
const LIGHT_AT_EDGE = [1, 0.25]

type Levels = { readonly dark: number; readonly light: number }

/**
 * What a field stop or a diaphragm hides in some frames of one camera, with its edge: the evenly dark
 * outside of one large convex patch of light. Nothing, if they show no such thing.
 */
export function fieldStopIn([first, ...others]: readonly [Plane, ...Plane[]]): Mask {
  const bin = Math.ceil(Math.min(first.width, first.height) / SIDE)
  const sum = others.reduce(
    (total, plane) => {
      const { values } = binned(plane, bin)
      return mapped(total, (value, at) => value + (values[at] ?? 0))
    },
    binned(first, bin),
  )
  const small = boxBlurred(sum, 1)
  const { dark, light } = levelsOf(small)
  const none = emptyMask(first)

  for (const share of light > dark ? LIGHT_AT_EDGE : []) {
    const levels = { dark, light: dark + share * (light - dark) }
    const depths = depthsInHull(small, (dark + levels.light) / 2)
    const edge = edgeWidthOf(small, depths, levels)
    const isStop = edge > 0 && edge < WIDEST_EDGE * Math.min(small.width, small.height)
    if (isStop) return alsoHiding(none, depths, bin, (depth) => depth < 1 + edge / Math.sqrt(share))
  }
  return none
}

/** The level of the darkest corner, and that of the middle. */
function levelsOf({ width, height, values }: Plane): Levels {
  const medianAround = (x: number, y: number, reach: number) => {
    const isNear = (_: number, at: number) =>
      Math.abs((at % width) / width - x) < reach && Math.abs(at / width / height - y) < reach
    return quantileOf(values.filter(isNear), 0.5)
  }
  const corners = [0, 1].flatMap((y) => [0, 1].map((x) => medianAround(x, y, 0.05)))
  return { dark: Math.min(...corners), light: medianAround(0.5, 0.5, 0.25) }
}

/** How far the light takes to rise at the hull. NaN unless it is dark outside and lit just inside. */
function edgeWidthOf(plane: Plane, depths: Plane, { dark, light }: Levels): number {
  const between = (from: number, to: number) =>
    plane.values.filter((_, at) => {
      const depth = depths.values[at] ?? 0
      return depth >= from && depth <= to
    })
  const levelOf = (values: Float32Array, share: number) =>
    (quantileOf(values, share) - dark) / (light - dark)

  const outside = between(-Infinity, -2)
  const share = outside.length / plane.values.length
  const isDarkOutside = share > 0.005 && share < 0.87 && levelOf(outside, 0.75) < 0.25
  if (!isDarkOutside || !(levelOf(between(2, 5), 0.3) > 0.5)) return Number.NaN

  // Shading goes on rising, where an edge levels off.
  const levelAt = (depth: number) => levelOf(between(depth - 0.5, depth + 0.5), 0.5)
  const width = 2 / (levelAt(1.5) - levelAt(-0.5))
  return levelAt(3 * width) - levelAt(2 * width) > 0.4 ? Number.NaN : width
}

/** How far each pixel lies inside the convex hull of those above `threshold`. Outside is negative. */
function depthsInHull(plane: Plane, threshold: number): Plane {
  const { width, height } = plane
  const outline = outlineOf(plane, threshold)
  const inner = outline.filter(({ x, y }) => x > 0 && y > 0 && x < width - 1 && y < height - 1)
  const corners = [0, height - 1].flatMap((y) => [0, width - 1].map((x) => ({ x, y })))
  const depths = emptyPlane(plane)
  const { values } = depths
  values.fill(Infinity)

  for (let side = 0; side < SIDES; side++) {
    const angle = (2 * Math.PI * side) / SIDES
    const [u, v] = [Math.cos(angle), Math.sin(angle)]
    const reachOf = (points: Point[]) => Math.max(...points.map(({ x, y }) => x * u + y * v))
    const reach = reachOf(outline)
    // Where the frame cuts the light off, the stop has no edge.
    if (reachOf(inner) < reach - 1.5 || reachOf(corners) < reach + 1) continue

    for (let y = 0, at = 0; y < height; y++) {
      for (let x = 0; x < width; x++, at++) {
        const depth = reach - x * u - y * v
        if (depth < (values[at] ?? 0)) values[at] = depth
      }
    }
  }
  return depths
}

/** The first and last pixel of each row that are above `threshold`. */
function outlineOf({ width, height, values }: Plane, threshold: number): Point[] {
  const isLit = (value: number) => value > threshold
  const ends = Array.from({ length: height }, (_, y) => {
    const row = values.subarray(y * width, (y + 1) * width)
    return [row.findIndex(isLit), row.findLastIndex(isLit)].map((x) => ({ x, y }))
  })
  return ends.flat().filter(({ x }) => x >= 0)
}
