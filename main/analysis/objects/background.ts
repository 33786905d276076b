/** The ground that objects stand on, and its noise. Both are worked out on a grid of squares. */
import { clamp } from '../../../common/numbers.ts'
import type { Plane } from '../fft.ts'
import { fillGaps } from '../registration/fill-gaps.ts'
import { boxBlurred, mapped } from '../registration/plane.ts'
import {
  enlarged,
  extremeWithin,
  perSquare,
  SOFTENED_NOISE,
  sampledQuantile,
  softened,
  withSlopesLimited,
} from './filters.ts'

export type Background = {
  /** The side of the grid's squares, in pixels. */
  readonly side: number
  readonly level: Plane
  /** The standard deviation of one pixel. */
  readonly noise: Plane
  /** Its third moment over its variance, which for shot noise is the height of one photon. */
  readonly skew: number
  /** 1 where a square shows no object. */
  readonly isGround: Plane
  /** How far `level` may be off, even with no noise. */
  readonly error: number
}

/** A square is ground unless it stands out of the squares' own scatter by this many deviations. */
const GROUND_TOLERANCE = 6

/** A swell of the background is at most this much steeper than what lies around it. */
const STEEPER = 2

/** Of the height of the background's swells. */
const FITTING_ERROR = 0.01

/** A bright patch that holds a square of `widest` pixels a side is the background's. */
export function backgroundOf(signal: Plane, widest: number): Background {
  const shortSide = Math.min(signal.width, signal.height)
  const side = clamp(Math.floor(shortSide / 16), Math.min(2, shortSide), 8)
  const noise = noiseOf(signal, side)
  const soft = softened(signal)
  const lows = lowsOf(soft, side, noise)
  const trend = trendOf(lows)
  const levelled = mapped(lows, (value, at) => value - (trend.values[at] ?? 0))

  const reach = Math.max(Math.round(widest / 2 / side), 1)
  const floor = floorOf(levelled, reach)
  // In a crowd, only the lowest of every few squares is ground.
  const scatter = Math.min(
    scatterOf(levelled, 1),
    scatterOf(extremeWithin(levelled, 1, 'least'), 3),
  )
  const isGround = mapped(levelled, (value, at) => {
    const deviation = Math.max(scatter, (1.5 * (noise.values[at] ?? 0)) / side)
    return Number(value - (floor.values[at] ?? 0) <= GROUND_TOLERANCE * deviation + 1e-6)
  })

  const swells = fitTo(levelled, isGround)
  const error = FITTING_ERROR * (heightOf(swells) + heightOf(trend) / 3) + 1e-5
  const rough = mapped(swells, (value, at) => value + (trend.values[at] ?? 0))

  // On a slope, the low pixels of a square are those of its lower side. On level ground they aren't.
  const rest = withoutBackground(soft, { level: rough, side })
  const bias = fitTo(lowsOf(rest, side, noise), isGround)
  const level = mapped(rough, (value, at) => value + (bias.values[at] ?? 0))
  const skew = skewOf(signal, soft, side)
  return { side, level, noise, skew, isGround, error }
}

function heightOf({ values }: Plane): number {
  return sampledQuantile(values, 0.99) - sampledQuantile(values, 0.01)
}

export function withoutBackground(
  signal: Plane,
  { level, side }: Pick<Background, 'level' | 'side'>,
): Plane {
  const rest = enlarged(level, side, signal)
  for (let at = 0; at < rest.values.length; at++) {
    rest.values[at] = (signal.values[at] ?? 0) - (rest.values[at] ?? 0)
  }
  return rest
}

/** The mean of those of a square's pixels that only noise sets apart from its lowest. */
function lowsOf(soft: Plane, side: number, noise: Plane): Plane {
  const { width, values } = soft
  const offsets = Int32Array.from({ length: side ** 2 }, (_, i) => {
    return Math.floor(i / side) * width + (i % side)
  })

  return perSquare(soft, side, (first, square) => {
    let lowest = Infinity
    for (const offset of offsets) lowest = Math.min(lowest, values[first + offset] ?? 0)

    const highest = lowest + 7 * SOFTENED_NOISE * (noise.values[square] ?? 0)
    let [sum, count] = [0, 0]
    for (const offset of offsets) {
      const value = values[first + offset] ?? 0
      if (value > highest) continue
      sum += value
      count++
    }
    return sum / count
  })
}

/** From the twist of each 2 x 2 pixels, to which slopes and most edges add nothing. */
function noiseOf({ width, height, values }: Plane, side: number): Plane {
  const variances = perSquare({ width, height }, side, (first) => {
    let sum = 0
    for (let y = 0; y < side - 1; y++) {
      for (let at = first + y * width, end = at + side - 1; at < end; at++) {
        const above = (values[at] ?? 0) - (values[at + 1] ?? 0)
        const twist = above - (values[at + width] ?? 0) + (values[at + width + 1] ?? 0)
        sum += twist * twist
      }
    }
    return sum / 4 / (side - 1) ** 2 || 0
  })

  // Squares with an object's edge in them are held to what is usual near by.
  const around = (plane: Plane) => meanWithin(plane, Math.ceil(24 / side))
  const usual = around(mapped(variances, (value) => value ** 0.25))
  const held = mapped(variances, (value, at) => Math.min(value, 3 * (usual.values[at] ?? 0) ** 4))
  return mapped(around(held), (variance) => Math.sqrt(Math.max(variance, 0)))
}

/** From what softening takes away, in the usual square. */
function skewOf({ width, height, values }: Plane, soft: Plane, side: number): number {
  const skews = perSquare({ width, height }, side, (first) => {
    let [squares, cubes] = [0, 0]
    for (let y = 0; y < side; y++) {
      for (let at = first + y * width, end = at + side; at < end; at++) {
        const fine = (values[at] ?? 0) - (soft.values[at] ?? 0)
        squares += fine * fine
        cubes += fine * fine * fine
      }
    }
    // The sums of the squares and of the cubes of that filter's weights.
    return cubes / 0.413 / (squares / 0.641) || 0
  })
  return Math.max(sampledQuantile(skews.values, 0.5), 0)
}

/** Unlike `boxBlurred`, it averages as much at an edge as there is. */
function meanWithin(plane: Plane, radius: number): Plane {
  const { width, height } = plane
  const padded = { width: width + 2 * radius, height: height + 2 * radius }
  const mirrored = (i: number, length: number) => {
    return clamp(i < 0 ? -1 - i : Math.min(i, 2 * length - 1 - i), 0, length - 1)
  }
  const values = Float32Array.from({ length: padded.width * padded.height }, (_, at) => {
    const [x, y] = [(at % padded.width) - radius, Math.floor(at / padded.width) - radius]
    return plane.values[mirrored(y, height) * width + mirrored(x, width)] ?? 0
  })
  const blurred = boxBlurred({ ...padded, values }, radius).values
  return mapped(plane, (_, at) => {
    return blurred[(Math.floor(at / width) + radius) * padded.width + (at % width) + radius] ?? 0
  })
}

/**
 * The plane that has the image's median slopes, or the bowl if they rise toward the edges. A dome is
 * left in, since it may be one large object.
 */
function trendOf(grid: Plane): Plane {
  const { width, height, values } = grid

  function along(length: number, stride: number) {
    const placeOf = (at: number) => Math.floor(at / stride) % length
    const slopeWithin = (from: number, to: number) => {
      const slopes = values.map((value, at) => {
        const isWithin = placeOf(at) > from * length && placeOf(at) < to * length
        return isWithin ? value - (values[at - stride] ?? 0) : Number.NaN
      })
      return sampledQuantile(slopes, 0.5)
    }
    const slope = slopeWithin(0, 1)
    // A little too much leaves a dome, which the floor follows better than it does rising corners.
    const bend = (1.15 * Math.max(slopeWithin(0.5, 1) - slopeWithin(0, 0.5), 0)) / length
    return (at: number) => slope * placeOf(at) + bend * (placeOf(at) - (length - 1) / 2) ** 2
  }

  const [across, down] = [along(width, 1), along(height, width)]
  return mapped(grid, (_, at) => across(at) + down(at))
}

/** How much squares of ground differ by chance, going by the smoothest quarter of the image. */
function scatterOf(grid: Plane, apart: number): number {
  const { values } = grid
  const bends = mapped(grid, (value, at) => {
    return Math.abs((values[at - apart] ?? NaN) - 2 * value + (values[at + apart] ?? NaN))
  })
  return sampledQuantile(bends.values, 0.25) / (0.32 * Math.sqrt(6))
}

/**
 * The highest surface under the image that is nowhere much steeper than the lowest ground within
 * `reach`. It follows vignetting, whose flanks go on falling, but not a cell, which has a foot.
 */
function floorOf(grid: Plane, reach: number): Plane {
  const { width } = grid
  const lowest = boxBlurred(extremeWithin(grid, reach, 'least'), 2)
  const slopes = mapped(lowest, (value, at) => {
    const across = at % width ? value - (lowest.values[at - 1] ?? 0) : 0
    return STEEPER * Math.hypot(across, value - (lowest.values[at - width] ?? value))
  })
  return withSlopesLimited(grid, extremeWithin(slopes, reach, 'greatest'))
}

/** A smooth surface through the squares that count. Each round fits what the last one left. */
function fitTo(grid: Plane, counts: Plane): Plane {
  let surface = mapped(grid, () => 0)

  const scale = Math.min(Math.min(grid.width, grid.height) / 40, 1)

  for (const radius of [8, 4, 3].map((squares) => Math.round(squares * scale))) {
    const fitted = surface
    const left = mapped(grid, (value, at) => {
      return counts.values[at] ? value - (fitted.values[at] ?? 0) : Number.NaN
    })
    const more = boxBlurred(boxBlurred(fillGaps(left), radius), radius)
    surface = mapped(more, (value, at) => value + (fitted.values[at] ?? 0))
  }
  return surface
}
