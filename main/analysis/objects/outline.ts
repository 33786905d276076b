/**
 * Outlines the objects of a plane whose ground is 0. Each is cut at half of its own brightness, so
 * dim and bright ones come out alike, and those that touch are parted where the outline has a waist.
 */
import type { Plane } from '../fft.ts'
import { emptyPlane } from '../registration/plane.ts'
import { type Hills, hillsOf, pixelsWhere } from './hills.ts'
import { holesIn, partedAtWaists, type Shapes, withFilled } from './waists.ts'

/** In deviations of the noise: what is looked at at all, and what chance never reaches. */
const FOOT = 2
const CERTAIN = 6.5

/** Two peaks have a brightness each if the dip between them is this share of the lower. */
const DIP = 0.12

/** The share of a bright object's height at which a dim one is looked for on its flank. */
const SHOULDER = 0.15

/** A Gaussian spot has a flatness of 0.57, and a disc one near 1. */
const FLAT = 0.68

/** A spot's height, which is a mean, over its peak. */
const SPOT_HEIGHT = 0.7

/** `noise` has each pixel's standard deviation. A peak that `isKnown` is passed over. */
export function outline(plane: Plane, noise: Plane, isKnown: (at: number) => boolean): Hills {
  const peaks = peaksOf(plane, noise, isKnown)
  if (peaks.pixels.length === 0) return peaks

  const zones = withShoulders(plane, noise, peaks)
  const heights = heightsOf(plane, zones)
  const isSpot = Array.from(flatnessOf(plane, zones, heights), (flatness, zone) => {
    const peak = plane.values[zones.summits[zone] ?? 0] ?? 0
    // A peak far above a spot's is a speck on something wider.
    return flatness <= FLAT && SPOT_HEIGHT * peak < 1.25 * (heights[zone] ?? 0)
  })
  const cuts = heights.map((height, zone) => (isSpot[zone] ? height / SPOT_HEIGHT : height) / 2)

  const shapes = shapesOf(plane, noise, zones, cuts)
  const parts = partedAtWaists(shapes)
  const holes = holesIn(parts, plane.width)
  const whole = holes.length > 0 ? partedAtWaists(withFilled(shapes, holes)) : parts
  return withoutCrumbs(withSpotsParted(whole, zones, isSpot), shapes)
}

/** The hills of brightness that noise can't explain. */
function peaksOf(plane: Plane, noise: Plane, isKnown: (at: number) => boolean): Hills {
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

  const isKept = hills.summits.map(
    (summit, label) => label > 0 && isCertain(summit, 0) && !isKnown(summit),
  )
  const pixels = pixelsWhere(hills.pixels, (at) => isKept[hills.labels[at] ?? 0] === true)
  const labels = new Int32Array(values.length)
  for (const at of pixels) labels[at] = hills.labels[at] ?? 0
  return { labels, pixels, summits: hills.summits }
}

/** A dim object that touches a bright one has no peak, but shows as a flat lobe of its foot. */
function withShoulders(plane: Plane, noise: Plane, peaks: Hills): Hills {
  const feet = shapesOf(
    plane,
    noise,
    peaks,
    heightsOf(plane, peaks).map((height) => SHOULDER * height),
  )
  const lobes = withoutCrumbs(partedAtWaists(feet), feet)
  const heights = heightsOf(plane, lobes)
  const flatness = flatnessOf(plane, lobes, heights)

  const hasPeak = new Set(peaks.summits.map((summit) => lobes.labels[summit]))
  const isShoulder = lobes.summits.map((summit, lobe) => {
    const isCertain = (heights[lobe] ?? 0) > CERTAIN * (noise.values[summit] ?? 0)
    return isCertain && !hasPeak.has(lobe) && (flatness[lobe] ?? 0) > 0.6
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
    for (let n = 0; n < pixels.length; n++) {
      const value = values[pixels[n] ?? 0] ?? 0
      const label = labels[pixels[n] ?? 0] ?? 0
      if (value < (heights[label] ?? 0) / 2) continue

      sums[label] = (sums[label] ?? 0) + value
      squares[label] = (squares[label] ?? 0) + value * value
    }
    heights = squares.map((square, label) => square / (sums[label] || 1))
  }
  return heights
}

/** For each hill, its area at 60% of its height over that at 30%. */
function flatnessOf({ values }: Plane, { labels, pixels }: Hills, heights: Float64Array) {
  const [tops, feet] = [new Float64Array(heights.length), new Float64Array(heights.length)]
  for (const at of pixels) {
    const label = labels[at] ?? 0
    const share = (values[at] ?? 0) / (heights[label] ?? 0)
    if (share > 0.3) feet[label] = (feet[label] ?? 0) + 1
    if (share > 0.6) tops[label] = (tops[label] ?? 0) + 1
  }
  return tops.map((top, label) => top / (feet[label] ?? 0))
}

/** Peaks on a flat top are one object's texture. Spots have no such top, so each peak is one. */
function withSpotsParted(parts: Hills, zones: Hills, isSpot: readonly boolean[]): Hills {
  const summits = [...parts.summits]
  const isClaimed = new Set<number>()

  const ofZones = zones.summits.map((summit, zone) => {
    const part = zones.labels[summit] === zone ? (parts.labels[summit] ?? 0) : 0
    if (part === 0 || !isSpot[zone]) return undefined

    const label = isClaimed.has(part) ? summits.push(summit) - 1 : part
    isClaimed.add(part)
    return { part, label }
  })

  for (const at of parts.pixels) {
    const own = ofZones[zones.labels[at] ?? 0]
    if (own && own.part === parts.labels[at]) parts.labels[at] = own.label
  }
  return { ...parts, summits }
}

/** Along a soft edge, noise lifts a few pixels over the cut. */
function withoutCrumbs(parts: Hills, { above }: Shapes): Hills {
  const isSolid = new Uint8Array(parts.summits.length)
  for (const at of parts.pixels)
    if ((above.values[at] ?? 0) > 0.4) isSolid[parts.labels[at] ?? 0] = 1
  return {
    ...parts,
    pixels: pixelsWhere(parts.pixels, (at) => isSolid[parts.labels[at] ?? 0] === 1),
  }
}

/** What stands above its zone's cut, and above the noise. */
function shapesOf(plane: Plane, noise: Plane, zones: Hills, cuts: Float64Array): Shapes {
  const cutAt = (at: number) => {
    return Math.max(cuts[zones.labels[at] ?? 0] ?? 0, (FOOT + 0.5) * (noise.values[at] ?? 0))
  }
  const above = emptyPlane(plane)
  above.values.fill(-1)
  for (const at of zones.pixels) above.values[at] = (plane.values[at] ?? 0) / cutAt(at) - 1

  return {
    above,
    pixels: pixelsWhere(zones.pixels, (at) => (above.values[at] ?? 0) > 0),
    noiseAt: (at) => (noise.values[at] ?? 0) / cutAt(at),
  }
}
