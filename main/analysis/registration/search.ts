import type { Point } from '../../../common/frames/frame.ts'
import { fft, fftSize, inverseFft, type Plane, type Size } from '../fft.ts'
import { SMALLEST_SIDE } from './common-grid.ts'
import { areaOf, binned, boxBlurred, emptyPlane } from './plane.ts'

/** Two planes reduced to their middle-sized detail, with `bin` pixels a side made into one. */
export type Sketches = { readonly a: Plane; readonly b: Plane; readonly bin: number }

/** An offset worth a closer look: where a's first pixel would lie in b. */
export type Candidate = { readonly offset: Point; readonly promise: number }

const SKETCH_SIDE = 80
const MOST_SKETCH_PIXELS = 2 ** 23
const SHADING_RADIUS = 8

export function sketchesOf(a: Plane, b: Plane): Sketches {
  const shared = { width: Math.min(a.width, b.width), height: Math.min(a.height, b.height) }
  const side = Math.sqrt(areaOf(shared))
  const searched = (a.width + b.width) * (a.height + b.height)

  const wanted = Math.max(
    Math.min(6, Math.floor(side / SKETCH_SIDE)),
    Math.ceil(side / 256),
    Math.ceil(Math.sqrt(searched / MOST_SKETCH_PIXELS)),
  )
  const bin = Math.min(wanted, Math.floor(Math.min(shared.width, shared.height) / SMALLEST_SIDE))
  return { a: detailOf(binned(a, bin)), b: detailOf(binned(b, bin)), bin }
}

/**
 * The peaks of the correlation, normalised over the overlap at each offset, best first.
 * `minOverlap` is a share of the largest overlap that the two can have.
 */
export function findCandidates(sketches: Sketches, minOverlap: number, most: number): Candidate[] {
  const { a, b, bin } = sketches
  if (isBlank(a) || isBlank(b)) return []

  const shared = { width: Math.min(a.width, b.width), height: Math.min(a.height, b.height) }
  // One pixel more than is allowed, so that a peak at the limit still has both of its sides.
  const least = {
    width: Math.max(1, Math.floor(minOverlap * shared.width) - 1),
    height: Math.max(1, Math.floor(minOverlap * shared.height) - 1),
  }
  const first = { x: least.width - a.width, y: least.height - a.height }
  const size = {
    width: b.width - least.width - first.x + 1,
    height: b.height - least.height - first.y + 1,
  }

  return peaksOf(scoresOf(sketches, first, size, 0.9 * minOverlap))
    .sort((one, other) => other.promise - one.promise)
    .slice(0, most)
    .map(({ offset, promise }) => ({
      offset: { x: (first.x + offset.x) * bin, y: (first.y + offset.y) * bin },
      promise,
    }))
}

/** Takes away uneven lighting, and the noise of single pixels. */
function detailOf(plane: Plane): Plane {
  const shading = boxBlurred(plane, SHADING_RADIUS).values
  const detail = boxBlurred(plane, 1)
  const { values } = detail
  for (let i = 0; i < values.length; i++) values[i] = (values[i] ?? 0) - (shading[i] ?? 0)
  return detail
}

/** Planes are scaled to steps of about 1, so anything this small is a rounding error. */
function isBlank({ values }: Plane): boolean {
  return values.every((value) => Math.abs(value) < 1e-3)
}

/** For `size` offsets from `first` on: the correlation, discounted for a small overlap. */
function scoresOf({ a, b }: Sketches, first: Point, size: Size, minOverlap: number): Plane {
  const products = correlate(a, b, {
    width: fftSize(Math.max(a.width, b.width, b.width - first.x)),
    height: fftSize(Math.max(a.height, b.height, b.height - first.y)),
  })
  const energyOfA = energyTable(a)
  const energyOfB = energyTable(b)
  const largest = Math.min(a.width, b.width) * Math.min(a.height, b.height)
  const scale = 1 / areaOf(products)
  const scores = emptyPlane(size)

  for (let row = 0; row < size.height; row++) {
    const y = first.y + row
    const top = Math.max(0, -y)
    const bottom = Math.min(a.height, b.height - y)
    const start = (y < 0 ? y + products.height : y) * products.width

    for (let column = 0; column < size.width; column++) {
      const x = first.x + column
      const left = Math.max(0, -x)
      const right = Math.min(a.width, b.width - x)
      const share = ((right - left) * (bottom - top)) / largest
      const product = scale * (products.values[start + (x < 0 ? x + products.width : x)] ?? 0)
      if (share < minOverlap || product <= 0) continue

      const energy =
        energyIn(energyOfA, left, top, right, bottom) *
        energyIn(energyOfB, left + x, top + y, right + x, bottom + y)
      const r2 = Math.min(1, (product * product) / energy)
      scores.values[row * size.width + column] = Math.sqrt((share * r2) / (1.2 - r2))
    }
  }
  return scores
}

function correlate(a: Plane, b: Plane, size: Size): Plane {
  const ofA = fft(a, size).values
  const spectrum = fft(b, size)
  const { values } = spectrum

  for (let i = 0; i < values.length; i += 2) {
    const realA = ofA[i] ?? 0
    const imaginaryA = ofA[i + 1] ?? 0
    const realB = values[i] ?? 0
    const imaginaryB = values[i + 1] ?? 0
    values[i] = realA * realB + imaginaryA * imaginaryB
    values[i + 1] = realA * imaginaryB - imaginaryA * realB
  }
  return inverseFft(spectrum)
}

/** Sums of squares from the corner, and the least energy that stands above rounding errors. */
type EnergyTable = { readonly sums: Float64Array; readonly stride: number; readonly floor: number }

function energyTable({ width, height, values }: Plane): EnergyTable {
  const stride = width + 1
  const sums = new Float64Array(stride * (height + 1))

  for (let y = 0; y < height; y++) {
    for (let x = 0, sum = 0; x < width; x++) {
      sum += (values[y * width + x] ?? 0) ** 2
      sums[(y + 1) * stride + x + 1] = sum + (sums[y * stride + x + 1] ?? 0)
    }
  }
  return { sums, stride, floor: 1e-6 * (sums.at(-1) ?? 0) + 1e-12 }
}

function energyIn(table: EnergyTable, left: number, top: number, right: number, bottom: number) {
  const { sums, stride, floor } = table
  const below = (sums[bottom * stride + right] ?? 0) - (sums[bottom * stride + left] ?? 0)
  return floor + below - (sums[top * stride + right] ?? 0) + (sums[top * stride + left] ?? 0)
}

function peaksOf(scores: Plane): Candidate[] {
  const { width, height, values } = scores
  const peaks: Candidate[] = []

  for (let y = 1; y < height - 1; y++) {
    for (let x = 1; x < width - 1; x++) {
      const at = y * width + x
      if (!isPeak(scores, at)) continue

      const offset = { x: x + vertexOf(values, at, 1), y: y + vertexOf(values, at, width) }
      peaks.push({ offset, promise: values[at] ?? 0 })
    }
  }
  return peaks
}

function isPeak({ width, values }: Plane, at: number): boolean {
  const value = values[at] ?? 0
  if (value <= (values[at - 1] ?? 0) || value < (values[at + 1] ?? 0)) return false

  for (let side = -1; side <= 1; side++) {
    if (value <= (values[at - width + side] ?? 0)) return false
    if (value < (values[at + width + side] ?? 0)) return false
  }
  return true
}

function vertexOf(values: Float32Array, at: number, step: number): number {
  const before = values[at - step] ?? 0
  const after = values[at + step] ?? 0
  return (after - before) / (2 * (2 * (values[at] ?? 0) - before - after))
}
