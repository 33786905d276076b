/** A colour camera's raw frame repeats a tile of 2 x 2 filters, which looks like the finest detail. */
import type { Plane, Size } from '../fft.ts'

/** In standard errors. */
const CLEAR = 6

/** Odd and even lines of any sensor differ a little. Filters differ in more of the tiles than this. */
const LEAST_LEAD = 0.25

/** So many tiles tell a lead to 0.004. Of a larger frame, only some rows vote. */
const ENOUGH_VOTES = 2 ** 16

type Raw = Size & { readonly values: ArrayLike<number> }

/** For a tile's pixels, row by row. */
type Weights = readonly [number, number, number, number]

/**
 * Whether a tile's diagonals differ in the same way all over the frame, as green does from red and
 * blue. Or else red from blue, whose mean may happen to be that of green.
 */
export function isMosaic(plane: Raw): boolean {
  const diagonal = leadOf(plane, [1, -1, -1, 1], 1)
  if (diagonal > LEAST_LEAD) return true
  return leadOf(plane, [1, -1, 1, -1], 1) > 0.5 && leadOf(plane, [1, 1, -1, -1], plane.width) > 0.5
}

/** The mean of each tile, or with a `weight` of 1 its sum. */
export function binned(plane: Raw, weight = 0.25): Plane {
  const weights: Weights = [weight, weight, weight, weight]
  const [width, height] = [plane.width >> 1, plane.height >> 1]
  const values = new Float32Array(width * height)

  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      values[y * width + x] = weigh(plane, 2 * (y * plane.width + x), weights)
    }
  }
  return { width, height, values }
}

/**
 * From 0 to 1: by what share of the tiles one sign of a difference outvotes the other. A slope gives
 * the same difference in a tile that begins a pixel further `along`, and filters the opposite.
 */
function leadOf(plane: Raw, difference: Weights, along: number): number {
  const [across, down] = [plane.width >> 1, plane.height >> 1]
  const stride = Math.max(Math.floor((across * down) / ENOUGH_VOTES), 1)
  let votes = 0
  let sum = 0

  for (let y = 0; y < down; y += stride) {
    for (let x = 0; x < across; x++, votes++) {
      const corner = 2 * (y * plane.width + x)
      const lead = weigh(plane, corner, difference) - weigh(plane, corner + along, difference)
      sum += +(lead > 0) - +(lead < 0)
    }
  }
  return Math.abs(sum) > CLEAR * Math.sqrt(votes) ? Math.abs(sum) / votes : 0
}

function weigh({ width, values }: Raw, corner: number, weights: Weights): number {
  const upper = weights[0] * (values[corner] ?? NaN) + weights[1] * (values[corner + 1] ?? NaN)
  const below = corner + width
  return upper + weights[2] * (values[below] ?? NaN) + weights[3] * (values[below + 1] ?? NaN)
}

/** A line through a mosaic has two filters in turn. Gives the mean of each pair, or null for any other line. */
export function binnedLine(values: readonly number[]): number[] | null {
  const at = (index: number) => Number(values[index])
  const votes = values.map((value, index) => {
    return (-1) ** index * Math.sign(2 * value - at(index - 1) - at(index + 1)) || 0
  })
  const lead = Math.abs(votes.reduce((sum, vote) => sum + vote, 0))
  if (lead <= CLEAR * Math.sqrt(votes.length)) return null

  return Array.from({ length: values.length >> 1 }, (_, i) => (at(2 * i) + at(2 * i + 1)) / 2)
}
