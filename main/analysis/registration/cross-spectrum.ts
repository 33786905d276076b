import type { Point } from '../../../common/frames/frame.ts'
import { fft, fftSize, type Plane, type Size } from '../fft.ts'
import { areaOf, type Box, rounded } from './plane.ts'
import { TAPER, tapered } from './taper.ts'

/** A ring of spatial frequencies. */
export type Band = {
  readonly count: number
  /** The mean power of each of the two planes. */
  readonly powerA: number
  readonly powerB: number
  /** How much of each may have leaked in from coarser bands, through the taper. */
  readonly leakA: number
  readonly leakB: number
}

/** The spectrum of b times the conjugate of a's, over the part that they share. */
export type CrossSpectrum = Size & {
  readonly values: Float32Array
  /** For each frequency, its band. Beyond the last band it is BANDS. */
  readonly bandOf: Uint8Array
  readonly bands: readonly Band[]
  /** Tapering and padding make neighbouring frequencies alike. This many count as one. */
  readonly redundancy: number
  /** The whole-pixel offset at which the two were cut out. */
  readonly cutAt: Point
}

/** Bands are half an octave wide. */
export const BANDS = 16

/** In cycles a pixel. Anything finer is mostly aliased, and would pull towards whole pixels. */
const HIGHEST_FREQUENCY = 0.42

/** `box` is a part of a that lies on b at `offset`. */
export function crossSpectrum(a: Plane, b: Plane, box: Box, offset: Point): CrossSpectrum {
  const cutAt = rounded(offset)
  const size = { width: fftSize(box.width), height: fftSize(box.height) }
  const inB = { ...box, left: box.left + cutAt.x, top: box.top + cutAt.y }

  // The tapers follow the fraction of a pixel too, or they would pull the answer towards the cut.
  const half = { x: (offset.x - cutAt.x) / 2, y: (offset.y - cutAt.y) / 2 }
  const ofA = fft(tapered(a, box, { x: -half.x, y: -half.y }), size).values
  const values = fft(tapered(b, inB, half), size).values

  const bandOf = bandsFor(size)
  const sums = new Float64Array(3 * BANDS)
  for (let i = 0; i < bandOf.length; i++) {
    const band = bandOf[i] ?? BANDS
    if (band === BANDS) continue

    const realA = ofA[2 * i] ?? 0
    const imaginaryA = ofA[2 * i + 1] ?? 0
    const realB = values[2 * i] ?? 0
    const imaginaryB = values[2 * i + 1] ?? 0
    values[2 * i] = realA * realB + imaginaryA * imaginaryB
    values[2 * i + 1] = realA * imaginaryB - imaginaryA * realB

    const at = 3 * band
    sums[at] = (sums[at] ?? 0) + 1
    sums[at + 1] = (sums[at + 1] ?? 0) + realA * realA + imaginaryA * imaginaryA
    sums[at + 2] = (sums[at + 2] ?? 0) + realB * realB + imaginaryB * imaginaryB
  }

  const bands = bandsFrom(sums, box)
  const redundancy = areaOf(size) / (areaOf(box) * (1 - TAPER) ** 2)
  return { ...size, values, bandOf, bands, redundancy, cutAt }
}

/** In radians a pixel. */
export function frequencyOf(index: number, length: number): number {
  return (2 * Math.PI * (index > length / 2 ? index - length : index)) / length
}

/** `sums` has three for each band: its count of frequencies, and their power in a and in b. */
function bandsFrom(sums: Float64Array, box: Size): Band[] {
  // A taper spreads each frequency about this far, and much more weakly beyond.
  const spread = 1 / (TAPER * Math.min(box.width, box.height))
  const bands: Band[] = []
  let leakA = 0
  let leakB = 0

  for (let band = BANDS - 1; band >= 0; band--) {
    const [count = 0, sumA = 0, sumB = 0] = sums.subarray(3 * band)
    const powerA = sumA / (count || 1)
    const powerB = sumB / (count || 1)
    bands.unshift({ count, powerA, powerB, leakA, leakB })

    if (HIGHEST_FREQUENCY / Math.SQRT2 ** band < spread / 2) continue
    leakA = Math.max(leakA / 6, powerA / 50)
    leakB = Math.max(leakB / 6, powerB / 50)
  }
  return bands
}

/** Band 0 is the finest. The last one takes all that is coarser still. */
function bandsFor({ width, height }: Size): Uint8Array {
  const bandOf = new Uint8Array((width / 2 + 1) * height).fill(BANDS)

  for (let kx = 0; kx < HIGHEST_FREQUENCY * width; kx++) {
    const column = bandOf.subarray(kx * height, (kx + 1) * height)
    for (let band = 0; band < BANDS; band++) {
      const room = HIGHEST_FREQUENCY ** 2 / 2 ** band - (kx / width) ** 2
      if (room < 0) break

      const reach = Math.floor(Math.sqrt(room) * height)
      column.fill(band, 0, reach + 1)
      // In the first column, the negative frequencies repeat the positive ones.
      if (kx > 0) column.fill(band, height - reach)
    }
  }
  bandOf[0] = BANDS
  return bandOf
}
