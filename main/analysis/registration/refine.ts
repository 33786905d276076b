import type { Point } from '../../../common/frames/frame.ts'
import type { Plane } from '../fft.ts'
import { SMALLEST_SIDE } from './common-grid.ts'
import {
  BANDS,
  type Band,
  type CrossSpectrum,
  crossSpectrum,
  frequencyOf,
} from './cross-spectrum.ts'
import { type Box, overlapOf, rounded } from './plane.ts'

/** A symmetric 2 x 2 matrix. */
export type Curvature = { readonly xx: number; readonly xy: number; readonly yy: number }

export type FittedBand = Band & {
  /** The correlation of the two planes within the band. */
  readonly coherence: number
  /** The coherence, less what chance would give. */
  readonly shared: number
  readonly weight: number
}

export type Fit = {
  readonly offset: Point
  readonly spectrum: CrossSpectrum
  readonly bands: readonly FittedBand[]
  /** Of the log likelihood. Its inverse is the offset's covariance. */
  readonly curvature: Curvature
}

const MOST_CUTS = 3
const MOST_STEPS = 8

/** No band counts as better than this, so that none can outweigh all the others. */
const BEST_COHERENCE = 0.995

/**
 * The most likely offset near `start`. Each band of frequencies is weighted by how well the planes
 * agree in it, as Hannan and Thomson (1973) derived, so the weights adapt to any blur and noise.
 * `choose` picks the part of an overlap to use. Null if the planes barely overlap.
 */
export function refine(
  a: Plane,
  b: Plane,
  start: Point,
  choose: (overlap: Box) => Box,
): Fit | null {
  let offset = start
  for (let cuts = 1; ; cuts++) {
    const overlap = overlapOf(a, b, rounded(offset))
    if (Math.min(overlap.width, overlap.height) < SMALLEST_SIDE) return null

    const box = choose(overlap)
    const fit = climb(crossSpectrum(a, b, box, offset), offset)
    const moved = Math.hypot(fit.offset.x - offset.x, fit.offset.y - offset.y)
    if (moved < Math.min(box.width, box.height) / 200 || cuts === MOST_CUTS) return fit

    offset = fit.offset
  }
}

/** The least and greatest curvature, and the direction of the least. */
export function principalOf({ xx, xy, yy }: Curvature) {
  const spread = Math.hypot((xx - yy) / 2, xy)
  const angle = Math.atan2(2 * xy, xx - yy) / 2
  return {
    least: (xx + yy) / 2 - spread,
    greatest: (xx + yy) / 2 + spread,
    weakest: { x: -Math.sin(angle), y: Math.cos(angle) },
  }
}

/** Newton's method. Coarse bands agree from afar, and finer ones join in as it closes in. */
export function climb(spectrum: CrossSpectrum, start: Point): Fit {
  let offset = start
  for (let steps = 1; ; steps++) {
    const { slope, ...fit } = fitAt(spectrum, offset)
    const step = newtonStep(slope, fit.curvature, fit.bands)
    offset = { x: offset.x + step.x, y: offset.y + step.y }
    if (Math.hypot(step.x, step.y) < 0.02 || steps === MOST_STEPS) {
      return { ...fit, offset, spectrum }
    }
  }
}

function newtonStep(slope: Point, curvature: Curvature, bands: readonly FittedBand[]): Point {
  const { least, greatest } = principalOf(curvature)
  if (!(greatest > 0)) return { x: 0, y: 0 }

  // Along a ridge there is no top to head for.
  const damping = Math.max(0, 0.02 * greatest - least)
  const xx = curvature.xx + damping
  const yy = curvature.yy + damping
  const determinant = xx * yy - curvature.xy ** 2
  const x = (yy * slope.x - curvature.xy * slope.y) / determinant
  const y = (xx * slope.y - curvature.xy * slope.x) / determinant

  // About a quarter of the finest wavelength in use.
  const longest = 0.7 * Math.SQRT2 ** bands.findIndex(({ weight }) => weight > 0)
  const scale = Math.min(1, longest / Math.hypot(x, y))
  return { x: x * scale, y: y * scale }
}

function fitAt(spectrum: CrossSpectrum, offset: Point) {
  const moments = momentsAt(spectrum, offset)
  const bands = spectrum.bands.map((band, i) =>
    weigh(band, moments[6 * i] ?? 0, spectrum.redundancy),
  )
  const total = (moment: number) =>
    bands.reduce((sum, { weight }, i) => sum + weight * (moments[6 * i + moment] ?? 0), 0)

  return {
    bands,
    slope: { x: -total(1), y: -total(2) },
    curvature: { xx: total(3), xy: total(4), yy: total(5) },
  }
}

function weigh(band: Band, inPhase: number, redundancy: number): FittedBand {
  const { count, powerA, powerB, leakA, leakB } = band
  const power = Math.sqrt(powerA * powerB)
  if (power === 0) return { ...band, coherence: 0, shared: 0, weight: 0 }

  const coherence = inPhase / (count * power)
  const chance = (2 * redundancy) / count
  const above = coherence > 0 ? Math.max(0, coherence ** 2 - chance * (1 - coherence ** 2)) : 0
  const genuine = 1 / (1 + Math.max(leakA / powerA, leakB / powerB) ** 2)
  const shared = Math.min(BEST_COHERENCE, genuine * Math.sqrt(above))
  return {
    ...band,
    coherence,
    shared,
    weight: (2 * shared) / ((1 - shared ** 2) * power * redundancy),
  }
}

/** The turns of phase that undo an offset, for each row of the spectrum. */
export function phasesOf(
  { height, cutAt }: Pick<CrossSpectrum, 'height' | 'cutAt'>,
  offset: Point,
) {
  const frequencies = new Float64Array(height).map((_, ky) => frequencyOf(ky, height))
  const angles = frequencies.map((frequency) => frequency * (offset.y - cutAt.y))
  return { frequencies, cosines: angles.map(Math.cos), sines: angles.map(Math.sin) }
}

/** For each band, six sums: the correlation at `offset`, its two slopes and three curvatures. */
function momentsAt(spectrum: CrossSpectrum, offset: Point): Float64Array {
  const { width, height, values, bandOf, cutAt } = spectrum
  const { frequencies, cosines, sines } = phasesOf(spectrum, offset)
  const moments = new Float64Array(6 * BANDS)

  for (let kx = 0; kx < width / 2; kx++) {
    const u = frequencyOf(kx, width)
    const cosine = Math.cos(u * (offset.x - cutAt.x))
    const sine = Math.sin(u * (offset.x - cutAt.x))

    // A band is a few unbroken runs in each column, and each run is summed before it is stored.
    for (let ky = 0, i = kx * height; ky < height; ) {
      const band = bandOf[i] ?? BANDS
      if (band === BANDS) {
        ky++
        i++
        continue
      }

      let real = 0
      let imaginary = 0
      let realV = 0
      let imaginaryV = 0
      let realVV = 0
      for (; ky < height && bandOf[i] === band; ky++, i++) {
        const c = cosine * (cosines[ky] ?? 0) - sine * (sines[ky] ?? 0)
        const s = sine * (cosines[ky] ?? 0) + cosine * (sines[ky] ?? 0)
        const re = (values[2 * i] ?? 0) * c - (values[2 * i + 1] ?? 0) * s
        const im = (values[2 * i] ?? 0) * s + (values[2 * i + 1] ?? 0) * c
        const v = frequencies[ky] ?? 0
        real += re
        imaginary += im
        realV += re * v
        imaginaryV += im * v
        realVV += re * v * v
      }

      const at = 6 * band
      moments[at] = (moments[at] ?? 0) + real
      moments[at + 1] = (moments[at + 1] ?? 0) + imaginary * u
      moments[at + 2] = (moments[at + 2] ?? 0) + imaginaryV
      moments[at + 3] = (moments[at + 3] ?? 0) + real * u * u
      moments[at + 4] = (moments[at + 4] ?? 0) + realV * u
      moments[at + 5] = (moments[at + 5] ?? 0) + realVV
    }
  }
  return moments
}
