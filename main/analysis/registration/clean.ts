import type { Frame, Pixels } from '../../../common/frames/frame.ts'
import { medianOf } from '../../../common/numbers.ts'
import type { Plane } from '../fft.ts'
import { evenOutMosaic } from './camera/mosaic.ts'
import { mendDefects } from './defects.ts'
import { fillGaps } from './fill-gaps.ts'

/** Some programs mark missing data with the largest float. */
const NO_DATA = 1e30

const SAMPLES = 1024

/** A frame's first channel, near 0 and in steps of about 1, without a mosaic, defects or NaN. */
export function cleanPlane({ width, height, channels }: Frame): Plane {
  const pixels = channels[0]?.pixels ?? new Float32Array(width * height)
  const { level, step } = typicalOf(pixels)
  const values = new Float32Array(pixels.length)
  const gain = 1 / step
  let hasGaps = false

  for (let i = 0; i < values.length; i++) {
    const value = pixels[i] ?? 0
    const isData = Math.abs(value) < NO_DATA
    values[i] = isData ? (value - level) * gain : Number.NaN
    if (!isData) hasGaps = true
  }

  const plane = { width, height, values }
  evenOutMosaic(plane)
  mendDefects(plane)
  return hasGaps ? fillGaps(plane) : plane
}

/** The median value, and the mean step between neighbours with the largest steps left out. */
function typicalOf(pixels: Pixels): { level: number; step: number } {
  const levels: number[] = []
  const steps: number[] = []
  for (let n = 0; n < SAMPLES; n++) {
    // Multiples of the golden ratio cover the frame evenly and keep step with no pattern in it.
    const at = Math.floor(((n * 0.6180339887) % 1) * (pixels.length - 1))
    const step = Math.abs((pixels[at + 1] ?? 0) - (pixels[at] ?? 0))
    if (!(step < NO_DATA && Math.abs(pixels[at] ?? 0) < NO_DATA)) continue

    levels.push(pixels[at] ?? 0)
    steps.push(step)
  }

  const level = medianOf(levels) ?? 0
  const usual = Float64Array.from(steps)
    .sort()
    .subarray(0, Math.ceil(0.95 * steps.length))
  const step = usual.reduce((sum, value) => sum + value, 0) / usual.length

  // A drawing on a flat ground has no typical step.
  return { level, step: Math.max(step || 0, largestDeparture(pixels, level) / 1e9) || 1 }
}

function largestDeparture(pixels: Pixels, level: number): number {
  let largest = 0
  for (let i = 0; i < pixels.length; i++) {
    const departure = Math.abs((pixels[i] ?? 0) - level)
    if (departure > largest && departure < NO_DATA) largest = departure
  }
  return largest
}
