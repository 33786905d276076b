/** Filters of a plane. Each keeps a slope straight up to the edges. */
import type { Plane, Size } from '../fft.ts'
import { emptyPlane } from '../registration/plane.ts'

/** How much of white noise `softened` leaves. */
export const SOFTENED_NOISE = 3 / 8

/** The least blur that there is: 1, 2, 1 along both axes. */
export function softened({ width, height, values }: Plane): Plane {
  const soft = new Float32Array(values.length)
  const row = new Float32Array(width)

  for (let y = 0, start = 0; y < height; y++, start += width) {
    const down = y > 0 && y < height - 1 ? width : 0
    for (let x = 0, at = start; x < width; x++, at++) {
      row[x] = (values[at - down] ?? 0) + 2 * (values[at] ?? 0) + (values[at + down] ?? 0)
    }
    for (let x = 0; x < width; x++) {
      const right = x > 0 && x < width - 1 ? 1 : 0
      const sum = (row[x - right] ?? 0) + 2 * (row[x] ?? 0) + (row[x + right] ?? 0)
      soft[start + x] = sum / 16
    }
  }
  return { width, height, values: soft }
}

/** The least or the greatest within `radius` along both axes. It is meant for small planes. */
export function extremeWithin(plane: Plane, radius: number, which: 'least' | 'greatest'): Plane {
  const sign = which === 'least' ? -1 : 1

  function alongRows({ width, height, values }: Plane): Plane {
    const transposed = emptyPlane({ width: height, height: width })
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        let extreme = sign * (values[y * width + x] ?? 0)
        for (let i = Math.max(x - radius, 0); i <= Math.min(x + radius, width - 1); i++) {
          const value = sign * (values[y * width + i] ?? 0)
          if (value > extreme) extreme = value
        }
        transposed.values[x * height + y] = sign * extreme
      }
    }
    return transposed
  }
  return alongRows(alongRows(plane))
}

/** The highest plane under this one that nowhere rises by more than `slopes` says, for a pixel. */
export function withSlopesLimited(plane: Plane, slopes: Plane): Plane {
  const { width, height } = plane
  const values = plane.values.slice()
  const valueAt = (x: number, y: number) => {
    return x < 0 || x >= width ? Infinity : (values[y * width + x] ?? Infinity)
  }

  for (const way of [1, -1]) {
    for (let i = 0, at = way > 0 ? 0 : values.length - 1; i < values.length; i++, at += way) {
      const [x, y, slope = 0] = [at % width, Math.floor(at / width), slopes.values[at]]
      const straight = Math.min(valueAt(x - way, y), valueAt(x, y - way))
      const askew = Math.min(valueAt(x - 1, y - way), valueAt(x + 1, y - way))
      values[at] = Math.min(valueAt(x, y), straight + slope, askew + Math.SQRT2 * slope)
    }
  }
  return { width, height, values }
}

/** A plane of one value for each square of `factor` pixels, interpolated for every pixel. */
export function enlarged(grid: Plane, factor: number, { width, height }: Size): Plane {
  const { width: squares, values: coarse } = grid
  const values = new Float32Array(width * height)
  const columns = Array.from({ length: width }, (_, x) => between(x, factor, squares))
  const lefts = Int32Array.from(columns, ({ first }) => first)
  const shares = Float32Array.from(columns, ({ share }) => share)
  const row = new Float32Array(squares + 1)

  for (let y = 0; y < height; y++) {
    const { first, share } = between(y, factor, grid.height)
    for (let x = 0, at = first * squares; x < squares; x++, at++) {
      const above = coarse[at] ?? 0
      row[x] = above + share * ((coarse[at + squares] ?? 0) - above)
    }
    for (let x = 0, at = y * width; x < width; x++, at++) {
      const left = lefts[x] ?? 0
      const from = row[left] ?? 0
      values[at] = from + (shares[x] ?? 0) * ((row[left + 1] ?? 0) - from)
    }
  }
  return { width, height, values }
}

/** Beyond the outermost squares' middles, the share is below 0 or above 1. */
function between(pixel: number, factor: number, squares: number) {
  const place = (pixel + 0.5) / factor - 0.5
  const first = Math.max(Math.min(Math.floor(place), squares - 2), 0)
  return { first, share: squares > 1 ? place - first : 0 }
}

/** One value for each whole square of `side` pixels, which `of` is given by its first pixel. */
export function perSquare(
  plane: Size,
  side: number,
  of: (first: number, square: number) => number,
): Plane {
  const [width, height] = [Math.floor(plane.width / side), Math.floor(plane.height / side)]
  const values = Float32Array.from({ length: width * height }, (_, at) => {
    return of(side * (Math.floor(at / width) * plane.width + (at % width)), at)
  })
  return { width, height, values }
}

/** The quantiles of the finite values among some thousands, spread over all. 0 if there are none. */
export function sampleOf(length: number, valueAt: (at: number) => number) {
  const sample = new Float32Array(Math.min(length, 20_000))
  let count = 0
  for (let n = 0; n < sample.length; n++) {
    // Multiples of the golden ratio keep step with no pattern in an image.
    const value = valueAt(
      length > sample.length ? Math.floor(((n * 0.6180339887) % 1) * length) : n,
    )
    if (Number.isFinite(value)) sample[count++] = value
  }
  const sorted = sample.subarray(0, count).sort()
  return (share: number) => sorted[Math.floor(share * (count - 1))] ?? 0
}

export function sampledQuantile(values: Float32Array, share: number): number {
  return sampleOf(values.length, (at) => values[at] ?? 0)(share)
}
