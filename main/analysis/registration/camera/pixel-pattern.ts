/** Fitting a shift between frames whose pixels each have a gain of their own. */
import type { Point } from '../../../../common/frames/frame.ts'
import { distance } from '../../../../common/frames/geometry.ts'
import { type Placement, placementOf } from '../align.ts'
import { SMALLEST_SIDE } from '../common-grid.ts'
import { BANDS, type CrossSpectrum, crossSpectrum, frequencyOf } from '../cross-spectrum.ts'
import { overlapOf, type Pair, rounded } from '../plane.ts'
import { climb, type Fit, phasesOf } from '../refine.ts'
import { sketchesOf } from '../search.ts'
import { supportOf } from '../support.ts'

export type PatternedPlacement = Placement & {
  /**
   * By how many standard deviations the planes fit better at the offset than at its opposite.
   * Whatever is fixed to the camera fits both alike.
   */
  readonly lopsidedness: number
}

export const UNMOVED: Point = { x: 0, y: 0 }

const MOST_CLIMBS = 3

/** In radians a pixel. Fine detail this near an axis may be what is left of stripes or a mosaic. */
const NEAR_AXIS = 0.4

/** One frequency: its value as if the planes had been cut in place, and the turn that an offset gives. */
type Visit = (band: number, real: number, imaginary: number, cosine: number, sine: number) => void

/** The best offset near `start`, leaving out the white noise that both planes have in the same pixels. */
export function placeDespitePattern([a, b]: Pair, start: Point): PatternedPlacement | null {
  const overlap = overlapOf(a, b, rounded(start))
  if (Math.min(overlap.width, overlap.height) < SMALLEST_SIDE) return null

  const spectrum = crossSpectrum(a, b, overlap, start)
  let [from, fit] = [start, climb(withoutPattern(spectrum, start), start)]
  for (let climbs = 1; climbs < MOST_CLIMBS && distance(from, fit.offset) > 0.03; climbs++) {
    from = fit.offset
    fit = climb(withoutPattern(spectrum, from), from)
  }

  const support = supportOf(sketchesOf(a, b), fit.offset)
  return { ...placementOf(a, b, fit, support), lopsidedness: lopsidednessOf(spectrum, fit) }
}

function withoutPattern(spectrum: CrossSpectrum, offset: Point): CrossSpectrum {
  const { width, height, cutAt } = spectrum
  const power = patternPowerOf(spectrum, offset)
  const { cosines, sines } = phasesOf(spectrum, { x: 0, y: 2 * cutAt.y })
  const values = spectrum.values.slice()

  for (let kx = 0; kx < width / 2; kx++) {
    const angle = frequencyOf(kx, width) * cutAt.x
    const [cosine, sine] = [power * Math.cos(angle), power * Math.sin(angle)]
    for (let ky = 0, i = 2 * kx * height; ky < height; ky++, i += 2) {
      const [c, s] = [cosines[ky] ?? 0, sines[ky] ?? 0]
      values[i] = (values[i] ?? 0) - (cosine * c - sine * s)
      values[i + 1] = (values[i + 1] ?? 0) - (sine * c + cosine * s)
    }
  }
  return { ...spectrum, values }
}

/** What the finest band shares in place, less the part that a sample at `offset` accounts for. */
function patternPowerOf(spectrum: CrossSpectrum, offset: Point): number {
  const sums = { count: 0, inPlace: 0, turned: 0, scatter: 0, cosines: 0, squaredSines: 0 }
  visitInPlace(spectrum, offset, 1, (_, real, imaginary, cosine, sine) => {
    sums.count++
    sums.inPlace += real
    sums.turned -= imaginary * sine
    sums.scatter += (imaginary * sine) ** 2
    sums.cosines += cosine
    sums.squaredSines += sine * sine
  })

  // A sample that has barely moved can't be told from the pattern, and is taken for it.
  const isClear = sums.turned > 4 * Math.sqrt(sums.scatter * spectrum.redundancy)
  const sample = isClear ? sums.turned / (sums.squaredSines + 0.003 * sums.count) : 0
  return Math.max(0, (sums.inPlace - sample * sums.cosines) / sums.count)
}

function lopsidednessOf(spectrum: CrossSpectrum, { bands, offset }: Fit): number {
  const weights = bands.map(({ weight, shared }) => weight * (1 - shared ** 2))
  const sums = { terms: 0, squares: 0 }
  visitInPlace(spectrum, offset, BANDS, (band, _real, imaginary, _cosine, sine) => {
    const term = -(weights[band] ?? 0) * imaginary * sine
    sums.terms += term
    sums.squares += term * term
  })
  return sums.terms / Math.sqrt(sums.squares * spectrum.redundancy) || 0
}

/** Visits each frequency of the finest `bands`. */
function visitInPlace(spectrum: CrossSpectrum, offset: Point, bands: number, visit: Visit): void {
  const { width, height, values, bandOf, cutAt } = spectrum
  const uncut = phasesOf(spectrum, UNMOVED)
  const turn = phasesOf({ height, cutAt: UNMOVED }, offset)

  for (let kx = 0; kx < width / 2; kx++) {
    const u = frequencyOf(kx, width)
    const [uncutCosine, uncutSine] = [Math.cos(u * cutAt.x), -Math.sin(u * cutAt.x)]
    const [turnCosine, turnSine] = [Math.cos(u * offset.x), Math.sin(u * offset.x)]

    for (let ky = 0, i = kx * height; ky < height; ky++, i++) {
      const band = bandOf[i] ?? BANDS
      const v = turn.frequencies[ky] ?? 0
      if (band >= bands || (band === 0 && Math.min(u, Math.abs(v)) < NEAR_AXIS)) continue

      const c = uncutCosine * (uncut.cosines[ky] ?? 0) - uncutSine * (uncut.sines[ky] ?? 0)
      const s = uncutSine * (uncut.cosines[ky] ?? 0) + uncutCosine * (uncut.sines[ky] ?? 0)
      visit(
        band,
        (values[2 * i] ?? 0) * c - (values[2 * i + 1] ?? 0) * s,
        (values[2 * i] ?? 0) * s + (values[2 * i + 1] ?? 0) * c,
        turnCosine * (turn.cosines[ky] ?? 0) - turnSine * (turn.sines[ky] ?? 0),
        turnSine * (turn.cosines[ky] ?? 0) + turnCosine * (turn.sines[ky] ?? 0),
      )
    }
  }
}
