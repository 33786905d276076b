import { firstGuess } from './first-guess.ts'
import { isHot } from './hot-points.ts'
import { errorsOf, type Fitted, PARAMETER_COUNT, refine } from './least-squares.ts'
import { extentOf, fitLine, gapAt, type Sample } from './samples.ts'
import { type Curve, edge, gaussian, lorentzian, valueAt } from './shapes.ts'

export type ProfileFeature = {
  readonly shape: 'peak' | 'dip' | 'edge'
  readonly centre: number
  /** One standard deviation, as is `widthError`. */
  readonly centreError: number
  /** The full width at half maximum; for an edge, that of its derivative. */
  readonly width: number
  readonly widthError: number
  /** Negative for a dip, and for an edge that falls as the position grows. */
  readonly amplitude: number
  /** The baseline at the centre; for an edge, that of its side at lower positions. */
  readonly background: number
}

export const FEWEST_POSITIONS = 7
const FEWEST_COUNTS = 12
const MOST_ROUNDS = 6

/** A variance this small, beside a range of 1, is rounding. */
const ROUNDING = 1e-12

/** The strongest feature of samples sorted by position, if it can be told from noise. */
export function findFeature(sorted: readonly Sample[]): ProfileFeature | null {
  const found = fitWithoutStrays(sorted, fitBestShape)
  if (!found) return null

  const normalised = featureOf(found.samples, found.fitted)
  const feature = normalised && inUnits(normalised, found.xs, found.ys)
  return feature && !isFewCounts(found.kept, feature) ? feature : null
}

/**
 * Fits again and again, leaving out hot points. `samples` are those `kept`, scaled to span 0 to 1
 * each way. Null if too few are left, or they are all the same.
 */
export function fitWithoutStrays<Fit extends Fitted>(
  sorted: readonly Sample[],
  fit: (samples: readonly Sample[]) => Fit,
) {
  let kept = sorted.filter((_, index) => !isHot(sorted, index))

  for (let round = 1; ; round++) {
    const xs = extentOf(kept.map(({ x }) => x))
    const ys = extentOf(kept.map(({ y }) => y))
    if (new Set(kept.map(({ x }) => x)).size < FEWEST_POSITIONS || ys.span === 0) return null

    const samples = kept.map(({ x, y }) => ({
      x: (x - xs.low) / xs.span,
      y: (y - ys.low) / ys.span,
    }))
    const fitted = fit(samples)
    const strays = straysOf(samples, fitted.curve)

    if (strays.size === 0 || round === MOST_ROUNDS) return { kept, samples, fitted, xs, ys }
    kept = kept.filter((_, index) => !strays.has(index))
  }
}

function fitBestShape(samples: readonly Sample[]): Fitted {
  const asGaussian = refine(samples, firstGuess(samples, gaussian))
  const asLorentzian = refine(samples, { ...asGaussian.curve, shape: lorentzian })
  // The two give different widths, so noise alone must not switch from one to the other.
  const hasTails = evidence(samples, asGaussian.misfit, asLorentzian.misfit) > 6

  const asPeak = hasTails ? asLorentzian : asGaussian
  const asEdge = refine(samples, firstGuess(samples, edge))
  return asPeak.misfit < asEdge.misfit ? asPeak : asEdge
}

/** Hot points that hid on a slope or beside each other, by index. */
function straysOf(samples: readonly Sample[], curve: Curve): Set<number> {
  if (isSpike(samples, curve)) return new Set(indicesUnder(samples, curve))

  const residuals = samples.map(({ x, y }) => ({ x, y: y - valueAt(curve, x) }))
  const isStray = ({ y }: Sample, index: number) => y * y > ROUNDING && isHot(residuals, index)
  return new Set(residuals.flatMap((residual, index) => (isStray(residual, index) ? [index] : [])))
}

/** Fewer than three points can't give a peak's height, centre and width. */
export function isSpike(samples: readonly Sample[], curve: Curve): boolean {
  return curve.shape.name === 'peak' && indicesUnder(samples, curve).length < 3
}

function indicesUnder(samples: readonly Sample[], { centre, width }: Curve): number[] {
  return samples.flatMap(({ x }, index) => (Math.abs(x - centre) < 1.1 * width ? [index] : []))
}

function featureOf(samples: readonly Sample[], fitted: Fitted): ProfileFeature | null {
  const { amplitude, centre, width } = fitted.curve
  const isInside = centre - width / 2 > 0 && centre + width / 2 < 1
  if (!isInside || isSpike(samples, fitted.curve) || !beatsLine(samples, fitted)) return null

  const errors = errorsOf(samples, fitted)
  if (!(Math.abs(amplitude) > 3 * errors.amplitude)) return null

  return describeCurve(samples, fitted.curve, errors, width > gapAt(samples, centre))
}

export function kindOf({ shape, amplitude }: Curve): ProfileFeature['shape'] {
  return shape.name === 'peak' && amplitude < 0 ? 'dip' : shape.name
}

/** All that is known of a side that is sharper than the step is the gap in which it lies. */
export function describeCurve(
  samples: readonly Sample[],
  curve: Curve,
  errors: { readonly centre: number; readonly width: number },
  isResolved: boolean,
): ProfileFeature {
  const { offset, slope, amplitude, centre, width } = curve
  const gap = gapAt(samples, centre)

  return {
    shape: kindOf(curve),
    centre,
    centreError: isResolved ? errors.centre : gap / 2,
    width,
    widthError: isResolved ? errors.width : gap,
    amplitude,
    background: offset + slope * centre,
  }
}

/** The bar rises with the number of places where noise could pass. */
export function beatsLine(samples: readonly Sample[], { misfit }: Fitted): boolean {
  return evidence(samples, fitLine(samples).misfit, misfit) > 14 + 2 * Math.log(samples.length)
}

/** Twice the log of the likelihood ratio of two fits, with the noise unknown. */
export function evidence(
  { length }: readonly Sample[],
  misfit: number,
  betterMisfit: number,
): number {
  return (length - PARAMETER_COUNT) * Math.log(misfit / (betterMisfit + length * ROUNDING))
}

/** On a dark background, a chance cluster of counts stands many standard deviations high. */
export function isFewCounts(samples: readonly Sample[], feature: ProfileFeature): boolean {
  const { shape, amplitude, centre, width } = feature
  const { length } = samples.filter(({ x }) =>
    shape === 'edge' ? (x - centre) * amplitude > 0 : Math.abs(x - centre) < width / 2,
  )
  const counts = Math.abs(amplitude) * length
  return shape !== 'dip' && counts < FEWEST_COUNTS && samples.every(({ y }) => Number.isInteger(y))
}

type Extent = ReturnType<typeof extentOf>

export function inUnits(feature: ProfileFeature, xs: Extent, ys: Extent): ProfileFeature {
  return {
    shape: feature.shape,
    centre: xs.low + feature.centre * xs.span,
    centreError: feature.centreError * xs.span,
    width: feature.width * xs.span,
    widthError: feature.widthError * xs.span,
    amplitude: feature.amplitude * ys.span,
    background: ys.low + feature.background * ys.span,
  }
}
