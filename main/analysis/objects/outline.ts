/**
 * Outlines the objects of a plane whose ground is 0. Each is cut at half of its own brightness, so
 * dim and bright ones come out alike, and those that touch are parted where the outline has a waist.
 */
import type { Plane } from '../fft.ts'
import { emptyPlane } from '../registration/plane.ts'
import { type Hills, hillsOf } from './hills.ts'
import { holesIn, partedAtWaists, type Shapes, withFilled } from './waists.ts'

/** In deviations of the noise: what is looked at at all, and what chance never reaches. */
const FOOT = 2
const CERTAIN = 6.5

/** Two peaks have a brightness each if the dip between them is this share of the lower. */
const DIP = 0.2

/** The share of a bright object's height at which a dim one is looked for on its flank. */
const SHOULDER = 0.15

/** `noise` has the standard deviation of each pixel of `plane`. */
export function outline(plane: Plane, noise: Plane): Hills {
  const peaks = peaksOf(plane, noise)
  if (peaks.pixels.length === 0) return peaks

  const zones = withShoulders(plane, noise, peaks)
  const shapes = shapesOf(plane, noise, zones, 0.5)
  const parts = partedAtWaists(shapes)
  const holes = holesIn(parts, plane.width)
  return holes.length > 0 ? partedAtWaists(withFilled(shapes, holes)) : parts
}

/** The hills of brightness that noise can't explain. */
function peaksOf(plane: Plane, noise: Plane): Hills {
  const { values } = plane
  const raised = emptyPlane(plane)
  for (let at = 0; at < values.length; at++) {
    const value = values[at] ?? 0
    if (value > FOOT * (noise.values[at] ?? 0)) raised.values[at] = value
  }

  const isCertain = (summit: number, base: number) => {
    return (values[summit] ?? 0) - base > CERTAIN * (noise.values[summit] ?? 0)
  }
  const hills = hillsOf(raised, (summit, saddle) => {
    const base = values[saddle] ?? 0
    return isCertain(summit, base) && base < (1 - DIP) * (values[summit] ?? 0)
  })

  const isKept = hills.summits.map((summit, label) => label > 0 && isCertain(summit, 0))
  const pixels = hills.pixels.filter((at) => isKept[hills.labels[at] ?? 0])
  const labels = new Int32Array(values.length)
  for (const at of pixels) labels[at] = hills.labels[at] ?? 0
  return { labels, pixels, summits: hills.summits }
}

/** A dim object that touches a bright one has no peak, but shows as a flat lobe of its foot. */
function withShoulders(plane: Plane, noise: Plane, peaks: Hills): Hills {
  const lobes = partedAtWaists(shapesOf(plane, noise, peaks, SHOULDER))
  const heights = heightsOf(plane, lobes)
  const areas = new Int32Array(heights.length)
  const flats = new Int32Array(heights.length)

  for (const at of lobes.pixels) {
    const lobe = lobes.labels[at] ?? 0
    areas[lobe] = (areas[lobe] ?? 0) + 1
    if ((plane.values[at] ?? 0) > 0.75 * (heights[lobe] ?? 0)) flats[lobe] = (flats[lobe] ?? 0) + 1
  }

  const hasPeak = new Set(peaks.summits.map((summit) => lobes.labels[summit]))
  const isShoulder = lobes.summits.map((summit, lobe) => {
    const isCertain = (heights[lobe] ?? 0) > CERTAIN * (noise.values[summit] ?? 0)
    return isCertain && !hasPeak.has(lobe) && (flats[lobe] ?? 0) > 0.4 * (areas[lobe] ?? 0)
  })

  const labels = peaks.labels.slice()
  for (const at of lobes.pixels) {
    const lobe = lobes.labels[at] ?? 0
    if (isShoulder[lobe]) labels[at] = peaks.summits.length + lobe
  }
  return { labels, pixels: peaks.pixels, summits: [...peaks.summits, ...lobes.summits] }
}

/**
 * Each hill's brightness: the mean, weighted by brightness, of what is above half of it. That is
 * sought from below, so that a nucleus with a bright speck has the brightness of the nucleus.
 */
function heightsOf({ values }: Plane, { labels, summits, pixels }: Hills): Float64Array {
  let heights = new Float64Array(summits.length)

  for (let round = 0; round < 4; round++) {
    const sums = new Float64Array(summits.length)
    const squares = new Float64Array(summits.length)
    for (const at of pixels) {
      const [value, label] = [values[at] ?? 0, labels[at] ?? 0]
      if (value < (heights[label] ?? 0) / 2) continue

      sums[label] = (sums[label] ?? 0) + value
      squares[label] = (squares[label] ?? 0) + value * value
    }
    heights = squares.map((square, label) => square / (sums[label] || 1))
  }
  return heights
}

/** What stands above a share of its zone's height. */
function shapesOf(plane: Plane, noise: Plane, zones: Hills, share: number): Shapes {
  const heights = heightsOf(plane, zones)
  const heightAt = (at: number) => heights[zones.labels[at] ?? 0] || Infinity
  const above = emptyPlane(plane)
  above.values.fill(-1)

  for (const at of zones.pixels) {
    const cut = Math.max(share * heightAt(at), (FOOT + 0.5) * (noise.values[at] ?? 0))
    above.values[at] = (plane.values[at] ?? 0) / cut - 1
  }
  return {
    above,
    pixels: zones.pixels.filter((at) => (above.values[at] ?? 0) > 0),
    noiseAt: (at) => (noise.values[at] ?? 0) / heightAt(at),
  }
}
