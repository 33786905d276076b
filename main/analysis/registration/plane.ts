import type { Point } from '../../../common/frames/frame.ts'
import type { Plane, Size } from '../fft.ts'

export type Box = Size & { readonly left: number; readonly top: number }

/** Two planes of one size, whose pixels are the same pixels of one camera. */
export type Pair = readonly [Plane, Plane]

export function emptyPlane({ width, height }: Size): Plane {
  return { width, height, values: new Float32Array(width * height) }
}

/** The part of `a` that lies on `b`, when a's first pixel is at the whole pixel `offset` of b. */
export function overlapOf(a: Size, b: Size, offset: Point): Box {
  const left = Math.max(0, -offset.x)
  const top = Math.max(0, -offset.y)
  return {
    left,
    top,
    width: Math.max(0, Math.min(a.width, b.width - offset.x) - left),
    height: Math.max(0, Math.min(a.height, b.height - offset.y) - top),
  }
}

export const areaOf = ({ width, height }: Size): number => width * height

export const rounded = ({ x, y }: Point): Point => ({ x: Math.round(x), y: Math.round(y) })

export function both([a, b]: Pair, change: (plane: Plane) => Plane): Pair {
  return [change(a), change(b)]
}

export function mapped(plane: Plane, change: (value: number, at: number) => number): Plane {
  const result = emptyPlane(plane)
  for (let at = 0; at < result.values.length; at++) {
    result.values[at] = change(plane.values[at] ?? 0, at)
  }
  return result
}

export function cropped({ width, values }: Plane, box: Box): Plane {
  const part = emptyPlane(box)
  for (let y = 0; y < box.height; y++) {
    const from = (box.top + y) * width + box.left
    part.values.set(values.subarray(from, from + box.width), y * box.width)
  }
  return part
}

/** NaN if there are no values. */
export function quantileOf(values: Float32Array, share: number): number {
  return values.toSorted()[Math.floor(share * values.length)] ?? Number.NaN
}

/** The means of squares of `factor` pixels a side. What is left over at the edges is dropped. */
export function binned(plane: Plane, factor: number): Plane {
  if (factor === 1) return plane

  const width = Math.floor(plane.width / factor)
  const height = Math.floor(plane.height / factor)
  const source = plane.values
  const values = new Float32Array(width * height)
  const share = 1 / factor ** 2

  for (let y = 0; y < height * factor; y++) {
    const row = Math.floor(y / factor) * width
    for (let x = 0, from = y * plane.width; x < width; x++) {
      let sum = 0
      for (const end = from + factor; from < end; from++) sum += source[from] ?? 0
      values[row + x] = (values[row + x] ?? 0) + sum * share
    }
  }
  return { width, height, values }
}

/** The mean within `radius` of each pixel, along both axes. */
export function boxBlurred(plane: Plane, radius: number): Plane {
  return blurAndTranspose(blurAndTranspose(plane, radius), radius)
}

function blurAndTranspose({ width, height, values }: Plane, radius: number): Plane {
  const result = new Float32Array(values.length)
  const sums = new Float64Array(width + 1)

  for (let y = 0; y < height; y++) {
    for (let x = 0, sum = 0; x < width; x++) {
      sum += values[y * width + x] ?? 0
      sums[x + 1] = sum
    }
    for (let x = 0; x < width; x++) {
      // The reach shrinks on both sides near an edge, so that a slope comes through unbent.
      const reach = Math.min(radius, x, width - 1 - x)
      result[x * height + y] =
        ((sums[x + reach + 1] ?? 0) - (sums[x - reach] ?? 0)) / (2 * reach + 1)
    }
  }
  return { width: height, height: width, values: result }
}
