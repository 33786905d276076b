/** The statistics of a rectangle of an image, as `image.measure` and the viewer's box give them. */
import type { FrameShape, Geometry, Pixels, Point } from './frame.ts'
import { difference, PIXEL_GEOMETRY } from './geometry.ts'

/** About its centre, in stage units or else pixels. `angle` turns it from +x toward +y, in degrees. */
export type Region = Point & {
  readonly width: number
  readonly height: number
  readonly angle?: number
}

/** Of the finite values. `squares` sums their squared distances from the mean. */
export type Tally = {
  readonly count: number
  readonly mean: number
  readonly squares: number
  readonly min: number
  readonly max: number
  /** How many have the value `max`. */
  readonly atMax: number
}

export const NO_PIXELS: Tally = {
  count: 0,
  mean: 0,
  squares: 0,
  min: Infinity,
  max: -Infinity,
  atMax: 0,
}

/** Of a pixel. An edge that lies on pixels' centres takes the same side whatever the rounding. */
const NUDGE = 1e-6

/** Of the pixels whose centres lie in the region, or of all. */
export function tallyOf(pixels: Pixels, shape: FrameShape, region?: Region): Tally {
  let tally = NO_PIXELS
  for (let row = 0; row < shape.height; row++) {
    const [first, end] = region ? columnsWithin(shape, region, row) : [0, shape.width]
    if (end <= first) continue

    const start = row * shape.width
    tally = together(tally, tallyOfRun(pixels.subarray(start + first, start + end)))
  }
  return tally
}

export function together(a: Tally, b: Tally): Tally {
  if (a.count === 0 || b.count === 0) return a.count === 0 ? b : a

  const [count, gap, max] = [a.count + b.count, b.mean - a.mean, Math.max(a.max, b.max)]
  return {
    count,
    mean: a.mean + (gap * b.count) / count,
    squares: a.squares + b.squares + (gap * gap * a.count * b.count) / count,
    min: Math.min(a.min, b.min),
    max,
    atMax: (a.max === max ? a.atMax : 0) + (b.max === max ? b.atMax : 0),
  }
}

/** `level` is the value at which the image clips, if that is known. */
export function figuresOf({ count, mean, squares, min, max, atMax }: Tally, level: number | null) {
  if (count === 0) return { mean: null, sd: null, min: null, max: null, saturated: 0, pixels: 0 }

  const saturated = level !== null && max >= level ? atMax / count : 0
  return { mean, sd: Math.sqrt(squares / count), min, max, saturated, pixels: count }
}

/** The first column of a row that is in the region, and the one after the last. */
export function columnsWithin(shape: FrameShape, region: Region, row: number): [number, number] {
  const radians = ((region.angle ?? 0) * Math.PI) / 180
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)]
  const geometry = shape.geometry ?? PIXEL_GEOMETRY
  const across = between(geometry, region, { x: cos, y: sin }, region.width, row)
  const down = between(geometry, region, { x: -sin, y: cos }, region.height, row)

  return [
    Math.max(Math.ceil(Math.max(across[0], down[0]) - NUDGE), 0),
    Math.min(Math.ceil(Math.min(across[1], down[1]) - NUDGE), shape.width),
  ]
}

/** The columns of a row between two sides of a rectangle, which are `length` apart along `way`. */
function between(geometry: Geometry, centre: Point, way: Point, length: number, row: number) {
  const along = ({ x, y }: Point) => x * way.x + y * way.y
  const [perColumn, perRow] = [along(geometry.perColumn), along(geometry.perRow)]
  const start = along(difference(geometry.origin, centre)) + (row + NUDGE) * perRow

  if (Math.abs(perColumn) < 1e-12 * Math.abs(perRow)) {
    return Math.abs(start) < length / 2 ? ([-Infinity, Infinity] as const) : ([0, 0] as const)
  }
  const [one, other] = [(-length / 2 - start) / perColumn, (length / 2 - start) / perColumn]
  return [Math.min(one, other), Math.max(one, other)] as const
}

function tallyOfRun(pixels: Pixels): Tally {
  let [count, sum, squares, atMax] = [0, 0, 0, 0]
  let [min, max] = [Infinity, -Infinity]

  // Sums are taken from one of the values, or a large offset would swallow a small spread.
  const zero = pixels.find(Number.isFinite) ?? 0
  for (let i = 0; i < pixels.length; i++) {
    const value = pixels[i] ?? 0
    if (!Number.isFinite(value)) continue

    if (value < min) min = value
    if (value >= max) atMax = value > max ? 1 : atMax + 1
    if (value > max) max = value
    sum += value - zero
    squares += (value - zero) ** 2
    count++
  }
  const spread = Math.max(squares - (sum * sum) / count, 0)
  return { count, mean: zero + sum / count, squares: spread, min, max, atMax }
}
