/** Parts shapes where they are narrow, by a watershed of the distance to their outline. */
import type { Plane } from '../fft.ts'
import { emptyPlane } from '../registration/plane.ts'
import { depthsOf, distanceBetween } from './depths.ts'
import { softened } from './filters.ts'
import { type Hills, hillsOf } from './hills.ts'

export type Shapes = {
  /** It crosses 0 at their outline. */
  readonly above: Plane
  /** Those within the outline. */
  readonly pixels: Int32Array
  /** That of `above`. */
  noiseAt(at: number): number
}

/** A waist has this share of the depth that two overlapping discs would give it, or more. */
const WAIST = 0.15

/** By how many pixels the distance to an outline varies along a ridge, merely from the grid. */
const GRID_RIPPLE = 0.1

export function partedAtWaists({ above, pixels, noiseAt }: Shapes): Hills {
  const { depths, steepnessNear } = depthsOf(above, pixels)
  const smooth = softened(depths)
  const relief = emptyPlane(above)
  for (const at of pixels) relief.values[at] = smooth.values[at] ?? 0

  return hillsOf(relief, (summit, saddle) => {
    const radius = relief.values[summit] ?? 0
    const reach = Math.min(distanceBetween(summit, saddle, above.width) / radius, 1)
    const ofDiscs = radius * (1 - Math.sqrt(1 - reach ** 2))
    const dip = radius - (relief.values[saddle] ?? 0)
    // Noise makes an outline wander, and more so where the edge is soft.
    const wander = (1.25 * noiseAt(saddle)) / Math.min(steepnessNear(summit), 0.8)
    return dip > WAIST * ofDiscs + GRID_RIPPLE + wander
  })
}

/**
 * It takes three rounded objects to enclose a gap. A hole with only one or two parts around it is
 * therefore within an object, as a nucleolus is. These are the pixels of such holes.
 */
export function holesIn({ labels }: Hills, width: number): number[] {
  const isSeen = new Uint8Array(labels.length)
  const gap = new Int32Array(labels.length)
  const holes: number[] = []

  for (let start = 0; start < labels.length; start++) {
    if (labels[start] !== 0 || isSeen[start]) continue

    const { size, isHole } = traceGap({ labels, isSeen, width }, start, gap)
    if (isHole) for (const at of gap.subarray(0, size)) holes.push(at)
  }
  return holes
}

export function withFilled(shapes: Shapes, holes: readonly number[]): Shapes {
  const above = { ...shapes.above, values: shapes.above.values.slice() }
  for (const at of holes) above.values[at] = 1

  const pixels = new Int32Array(shapes.pixels.length + holes.length)
  pixels.set(shapes.pixels)
  pixels.set(holes, shapes.pixels.length)
  return { ...shapes, above, pixels }
}

type Tracing = { readonly labels: Int32Array; readonly isSeen: Uint8Array; readonly width: number }

/** Lists in `gap` the pixels with no label that are joined to `start`. */
function traceGap({ labels, isSeen, width }: Tracing, start: number, gap: Int32Array) {
  const rim = new Set<number>()
  let [size, isOpen] = [0, false]

  function visit(at: number) {
    if (isSeen[at]) return
    if (labels[at] === 0) {
      isSeen[at] = 1
      gap[size++] = at
    } else if (!isOpen) rim.add(labels[at] ?? 0)
  }

  visit(start)
  for (let next = 0; next < size; next++) {
    const at = gap[next] ?? 0
    const x = at % width
    if (x > 0) visit(at - 1)
    if (x < width - 1) visit(at + 1)
    if (at >= width) visit(at - width)
    if (at + width < labels.length) visit(at + width)
    isOpen ||= x === 0 || x === width - 1 || at < width || at + width >= labels.length
  }
  return { size, isHole: !isOpen && rim.size <= 2 }
}
