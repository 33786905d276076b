/** An image at one scale, with the noise that is left there: its pixels' own, or its ground's grain. */
import type { Plane } from '../fft.ts'
import { binned } from '../registration/plane.ts'
import type { Background } from './background.ts'
import { enlarged, SOFTENED_NOISE, sampleOf, softened } from './filters.ts'

/** `rest` has had its background taken off. `quantum` is the step between its pixels' values. */
export function viewOf(rest: Plane, bin: number, background: Background, quantum: number) {
  const plane = softened(binned(rest, bin))
  const noise = enlarged(background.noise, background.side / bin, plane)
  const isGround = enlarged(background.isGround, background.side / bin, plane)
  const ground = groundOf(plane, noise, isGround, SOFTENED_NOISE / bin)

  // Noise that comes in lumps reaches further upward than its deviation says. So does a crowd.
  const skew = ground.isCrowded ? 0 : background.skew
  const lumps = Math.max(quantum / 8, skew / 5 / bin ** 2)
  const least = Math.max(background.error / 3, lumps)

  widenAtRim(noise)
  for (let at = 0; at < plane.values.length; at++) {
    const ofPixel = Math.max(noise.values[at] ?? 0, 0)
    plane.values[at] = (plane.values[at] ?? 0) - ground.middle * ofPixel
    noise.values[at] = ground.spread * ofPixel + least
  }
  return { plane, noise }
}

/**
 * The ground's values, in units of a pixel's noise. Objects add only to their upper half, and in a
 * crowd to all but the lowest few. Dirt, on the other hand, spoils just those.
 */
function groundOf(plane: Plane, noise: Plane, isGround: Plane, leastSpread: number) {
  const scoreAt = (at: number) => (plane.values[at] ?? 0) / (noise.values[at] ?? 0)
  const all = sampleOf(plane.values.length, scoreAt)
  const bare = sampleOf(plane.values.length, (at) => {
    return (isGround.values[at] ?? 0) > 0.5 ? scoreAt(at) : Number.NaN
  })

  const grain = Math.min(bare(0.5) - bare(0.16), 1.2 * (all(0.07) - all(0.007)))
  const spread = Math.max(grain, leastSpread)
  const isCrowded = all(0.9) - all(0.07) > 4 * spread
  return { spread, isCrowded, middle: isCrowded ? 0 : Math.max(bare(0.5), 0) }
}

/** The outermost pixels are softened along one axis only. */
function widenAtRim({ width, height, values }: Plane): void {
  const widen = (at: number) => {
    values[at] = (values[at] ?? 0) / Math.sqrt(SOFTENED_NOISE)
  }
  for (const row of [0, height - 1]) for (let x = 0; x < width; x++) widen(row * width + x)
  for (const column of [0, width - 1]) for (let y = 0; y < height; y++) widen(y * width + column)
}
