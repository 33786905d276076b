import type { Point } from '../../../common/frames/frame.ts'
import { clamp } from '../../../common/numbers.ts'
import { frequencyOf } from './cross-spectrum.ts'
import { type Fit, type FittedBand, phasesOf, principalOf } from './refine.ts'

/** What a fit's spectrum says about whether to believe it. */
export type Evidence = {
  /** The standard error in the worst direction, in pixels. */
  readonly error: number
  /** The least curvature over the greatest. An edge or a grating, which can slide, gives about 0. */
  readonly roundness: number
  /** By how many standard deviations the match in its worst direction exceeds chance. */
  readonly significance: number
  /** The share of the detail above the noise that is the same in both, from 0 to 1. */
  readonly agreement: number
  /** What one plane tells of the other, in nats for each pixel. */
  readonly information: number
}

export function evidenceOf(fit: Fit): Evidence {
  const { least, greatest, weakest } = principalOf(fit.curvature)
  const { width, height } = fit.spectrum
  const nats = fit.bands.reduce(
    (sum, { count, shared }) => sum - count * Math.log(1 - shared ** 2),
    0,
  )

  return {
    error: least > 0 ? 1 / Math.sqrt(least) : Infinity,
    roundness: least > 0 ? least / greatest : 0,
    significance: significanceAlong(fit, weakest),
    agreement: agreementOf(fit),
    information: nats / (width * height),
  }
}

/** Chance is the same amplitudes with random phases, so a lattice's few peaks count for little. */
function significanceAlong({ spectrum, bands, offset }: Fit, direction: Point): number {
  const { width, height, values, bandOf, cutAt, redundancy } = spectrum
  const { frequencies, cosines, sines } = phasesOf(spectrum, offset)
  const weights = Float64Array.from([
    ...bands.map(({ weight, shared }) => weight * (1 - shared ** 2)),
    0,
  ])
  let sum = 0
  let squares = 0

  for (let kx = 0; kx < width / 2; kx++) {
    const u = frequencyOf(kx, width)
    const cosine = Math.cos(u * (offset.x - cutAt.x))
    const sine = Math.sin(u * (offset.x - cutAt.x))

    for (let ky = 0, i = kx * height; ky < height; ky++, i++) {
      const ofBand = weights[bandOf[i] ?? 0] ?? 0
      if (ofBand === 0) continue

      const v = frequencies[ky] ?? 0
      const weight = (ofBand * (u * direction.x + v * direction.y) ** 2) / (u * u + v * v)
      const real = weight * (values[2 * i] ?? 0)
      const imaginary = weight * (values[2 * i + 1] ?? 0)
      sum += real * (cosine * (cosines[ky] ?? 0) - sine * (sines[ky] ?? 0))
      sum -= imaginary * (sine * (cosines[ky] ?? 0) + cosine * (sines[ky] ?? 0))
      squares += real * real + imaginary * imaginary
    }
  }
  return squares > 0 ? sum / Math.sqrt((squares * redundancy) / 2) : 0
}

/** The coherence that was found, over what the same scene would give with this much noise. */
function agreementOf({ bands, spectrum }: Fit): number {
  const noiseA = noiseOf(bands, 'powerA')
  const noiseB = noiseOf(bands, 'powerB')
  let found = 0
  let possible = 0

  for (const { count, powerA, powerB, leakA, leakB, coherence } of bands) {
    if (powerA <= noiseA + leakA || powerB <= noiseB + leakB) continue

    const expected = Math.sqrt((1 - noiseA / powerA) * (1 - noiseB / powerB))
    // Each band has an equal say, unless it has too few frequencies to tell.
    const say = expected ** 2 * (count / (count + 60 * spectrum.redundancy))
    found += say * Math.min(coherence, expected * 1.1)
    possible += say * expected
  }
  return possible > 0 ? clamp(found / possible, 0, 1) : 0
}

/** What the two don't share of the finest bands. Noise is taken to be the same in every band. */
function noiseOf(bands: readonly FittedBand[], power: 'powerA' | 'powerB'): number {
  const unshared = bands.slice(0, 2).map((band) => band[power] * (1 - band.shared ** 2))
  return Math.max(...unshared)
}
