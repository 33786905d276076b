/** A channel made ready for finding objects in: they are bright, and the camera's faults are gone. */
import type { Pixels } from '../../../common/frames/frame.ts'
import type { Plane, Size } from '../fft.ts'
import { fillGaps } from '../registration/fill-gaps.ts'
import { emptyPlane } from '../registration/plane.ts'
import { sampleOf } from './filters.ts'

/** `quantum` is the step between the values that a pixel can have. */
export type Signal = Plane & { readonly quantum: number }

/** Some programs mark missing data with the largest float. */
const NO_DATA = 1e30

/** Optics give even the finest spot a skirt, which a hot pixel's neighbours lack. */
const SPIKE_RATIO = 3

/** More spikes than this share are the image itself: single photons, amplified. */
const MOST_SPIKES = 0.03

type Spike = { readonly at: number; readonly ground: number }

/** Its values span 1, whatever the pixels' type and scale. Null if they are all the same. */
export function signalOf(pixels: Pixels, size: Size, isDark: boolean): Signal | null {
  const { least, greatest, step } = spanOf(pixels)
  if (!(greatest > least)) return null

  const plane = emptyPlane(size)
  const [zero, gain] = isDark ? [greatest, 1 / (least - greatest)] : [least, 1 / (greatest - least)]
  let hasGaps = false
  for (let at = 0; at < pixels.length; at++) {
    const value = pixels[at] ?? 0
    const isData = Math.abs(value) < NO_DATA
    plane.values[at] = isData ? (value - zero) * gain : Number.NaN
    if (!isData) hasGaps = true
  }

  mendSpikes(plane)
  return { ...(hasGaps ? fillGaps(plane) : plane), quantum: step * Math.abs(gain) }
}

/** A mosaic's zeros become NaN, unless its tiles come so near to 0 that they may be readings. */
export function withoutBlanks(pixels: Pixels): Pixels {
  if (!pixels.includes(0)) return pixels

  const values = Float32Array.from(pixels as ArrayLike<number>)
  for (let at = 0; at < values.length; at++) if (values[at] === 0) values[at] = Number.NaN
  const { least, step } = spanOf(values)
  return least > 3 * step ? values : pixels
}

/** `step` is the least by which two pixels side by side differ. */
function spanOf(pixels: Pixels) {
  let [least, greatest, step] = [Infinity, -Infinity, Infinity]
  for (let at = 0, before = Number.NaN; at < pixels.length; at++) {
    const value = pixels[at] ?? 0
    if (!(Math.abs(value) < NO_DATA)) continue

    if (value < least) least = value
    if (value > greatest) greatest = value
    const change = Math.abs(value - before)
    if (change < step && change > 0) step = change
    before = value
  }
  return { least, greatest, step }
}

/** Gives hot and dead pixels, up to three together, the value of their neighbours. */
function mendSpikes(plane: Plane): void {
  const { values } = plane
  const spikes = spikesAmong(plane, suspectsIn(plane))
  if (spikes.length > MOST_SPIKES * values.length) return
  for (const { at, ground } of spikes) values[at] = ground

  // One in the middle of others was hidden by them.
  const beside = spikes.flatMap(({ at }) => ringOf(plane, at))
  for (const { at, ground } of spikesAmong(plane, beside)) values[at] = ground
}

/** The pixels that differ from two of their four neighbours by far more than is usual. */
function suspectsIn({ width, values }: Plane): number[] {
  const stepAt = (at: number) => Math.abs((values[at] ?? 0) - (values[at - 1] ?? Number.NaN))
  const usual = 4 * sampleOf(values.length, stepAt)(0.5)
  const isFar = (at: number, other: number) => {
    return Number(!(Math.abs((values[at] ?? 0) - (values[other] ?? Number.NaN)) <= usual))
  }

  const suspects: number[] = []
  for (let at = 0; at < values.length; at++) {
    const far =
      isFar(at, at - 1) + isFar(at, at + 1) + isFar(at, at - width) + isFar(at, at + width)
    if (far >= 2 && !Number.isNaN(values[at])) suspects.push(at)
  }
  return suspects
}

function spikesAmong(plane: Plane, suspects: readonly number[]): Spike[] {
  const spikes: Spike[] = []
  const ring = new Float32Array(8)

  for (const at of suspects) {
    const value = plane.values[at] ?? 0
    const known = sortInto(ring, plane.values, ringOf(plane, at))
    const rank = Math.min(2, known >> 1)
    const [lowest = 0, low = 0] = [ring[0], ring[rank]]
    const [highest = 0, high = 0] = [ring[known - 1], ring[known - 1 - rank]]

    if (known === 0) continue
    if (value - high > SPIKE_RATIO * (high - lowest)) spikes.push({ at, ground: high })
    else if (low - value > SPIKE_RATIO * (highest - low)) spikes.push({ at, ground: low })
  }
  return spikes
}

/** A pixel's eight neighbours. At an edge, those two further in stand for those beyond it. */
function ringOf({ width, values }: Plane, at: number): number[] {
  const x = at % width
  const [left, right] = [x > 0 ? -1 : 2, x < width - 1 ? 1 : -2]
  const above = at + (at >= width ? -width : 2 * width)
  const below = at + (at + width < values.length ? width : -2 * width)
  return [
    at + left,
    at + right,
    above,
    above + left,
    above + right,
    below,
    below + left,
    below + right,
  ]
}

/** Returns how many of these pixels have a value. For so few, insertion is the quickest sort. */
function sortInto(sorted: Float32Array, values: Float32Array, pixels: readonly number[]): number {
  let count = 0
  for (const at of pixels) {
    const value = values[at] ?? Number.NaN
    if (Number.isNaN(value)) continue

    let place = count++
    for (; place > 0 && (sorted[place - 1] ?? 0) > value; place--)
      sorted[place] = sorted[place - 1] ?? 0
    sorted[place] = value
  }
  return count
}
