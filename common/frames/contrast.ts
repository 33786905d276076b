import type { Pixels } from './frame.ts'
import { statisticsOf } from './statistics.ts'

/** The stored values that are shown as black and as white. */
export type Contrast = { readonly low: number; readonly high: number }

const MOST_SAMPLES = 8192

/** The share of pixels that may clip at each end, which keeps hot pixels from setting the scale. */
const CLIPPED_SHARE = 0.003

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2

/** A percentile stretch. `low` is always finite and below `high`. */
export function autoContrast(pixels: Pixels): Contrast {
  const sorted = finiteSample(pixels).sort()
  const clipped = Math.floor(sorted.length * CLIPPED_SHARE)
  const low = sorted[clipped] ?? 0
  const high = sorted[sorted.length - 1 - clipped] ?? 0

  return low < high ? { low, high } : fullRange(pixels)
}

/** One stretch for several channels, which keeps the colours of a photograph true. */
export function sharedContrast(channels: readonly Pixels[]): Contrast {
  const each = channels.map(autoContrast)
  return {
    low: Math.min(...each.map(({ low }) => low)),
    high: Math.max(...each.map(({ high }) => high)),
  }
}

/** A frame that `image.render` made holds grey levels, which must not be stretched again. */
export function fixedContrastOf({ settings }: { readonly settings: object }): Contrast | undefined {
  return 'rendering' in settings ? { low: 0, high: 255 } : undefined
}

/** One grey level for each pixel. NaN is black. */
export function toGrey(pixels: Pixels, { low, high }: Contrast): Uint8ClampedArray {
  const grey = new Uint8ClampedArray(pixels.length)
  const scale = 255 / (high - low)
  for (let i = 0; i < pixels.length; i++) grey[i] = ((pixels[i] ?? 0) - low) * scale
  return grey
}

/** Golden-ratio steps cover a frame evenly, and never fall into step with its rows or a grating. */
export function finiteSample(pixels: Pixels, most = MOST_SAMPLES): Float64Array {
  const sample = new Float64Array(Math.min(pixels.length, most))
  const takesAll = sample.length === pixels.length
  let count = 0

  for (let i = 0; i < sample.length; i++) {
    const index = takesAll ? i : Math.floor(((i * GOLDEN_RATIO) % 1) * pixels.length)
    const value = pixels[index] ?? Number.NaN
    if (Number.isFinite(value)) sample[count++] = value
  }
  return sample.subarray(0, count)
}

/** For a frame that is flat but for a few pixels, those pixels are the picture. */
function fullRange(pixels: Pixels): Contrast {
  const { min, max } = statisticsOf([pixels])
  if (min === null || max === null) return { low: 0, high: 1 }
  if (min < max) return { low: min, high: max }

  // A constant frame is black if it is zero, and otherwise mid-grey.
  return min === 0 ? { low: 0, high: 1 } : { low: min - Math.abs(min), high: min + Math.abs(min) }
}
