/** The centre of a scan's peak, dip or edge, if that is sure enough to move to. */
import { formatNumber } from '../../../common/frames/units.ts'
import {
  type Evidence,
  hasDropout,
  hasHole,
  isCutShort,
  isSaturated,
  onFlanks,
  placeOfMisfit,
} from './doubts.ts'
import {
  beatsLine,
  describeCurve,
  FEWEST_POSITIONS,
  fitWithoutStrays,
  inUnits,
  isFewCounts,
  isSpike,
  kindOf,
  type ProfileFeature,
} from './find-feature.ts'
import { errorsAcross, fitLikelyShapes } from './likely-shapes.ts'
import type { Sample } from './samples.ts'
import { type Curve, valueAt } from './shapes.ts'

type Kind = ProfileFeature['shape']

export type Centring =
  | { readonly reliable: false; readonly reason: string }
  | (ProfileFeature & {
      readonly reliable: true
      /** The fit, at enough positions to draw it. */
      readonly curve: { readonly x: number[]; readonly y: number[] }
    })

/** The largest error of the centre, as shares of the feature's width and of the scan's. */
const MOST_ERROR = { ofWidth: 0.25, ofScan: 0.1 }

const CURVE_POINTS = 100

/** `sorted` is by position. `missing` has the positions of the points with no good value. */
export function findCentre(
  sorted: readonly Sample[],
  missing: readonly number[],
  wanted: Kind,
): Centring {
  if (new Set(sorted.map(({ x }) => x)).size < FEWEST_POSITIONS) {
    return doubt(`A fit needs good readings at ${FEWEST_POSITIONS} places or more.`)
  }

  const nothing = doubt(`No one ${wanted}, three points wide or more, stands clear of the rest.`)
  const expected = wanted === 'edge' ? 'edge' : 'peak'
  const found = fitWithoutStrays(sorted, (samples) => fitLikelyShapes(samples, expected))
  if (!found || isSpike(found.samples, found.fitted.curve)) return nothing

  const { kept, samples, fitted, xs, ys } = found
  const { curve } = fitted
  if (!beatsLine(samples, fitted)) return nothing

  const isKept = new Set(kept)
  const lost = [...missing, ...sorted.flatMap((each) => (isKept.has(each) ? [] : each.x))]
  const evidence = {
    samples,
    curve,
    missing: lost.map((x) => (x - xs.low) / xs.span),
    zero: -ys.low / ys.span,
    areCounts: kept.every(({ y }) => Number.isInteger(y)),
  }
  const placeOf = (share: number) => xs.low + share * xs.span
  const reason = whyDoubted(evidence, wanted, placeOf)
  if (reason) return doubt(reason)

  const errors = errorsAcross(samples, fitted)
  const normalised = describeCurve(samples, curve, errors, onFlanks(evidence) > 0)
  const feature = inUnits(normalised, xs, ys)
  if (isFewCounts(kept, feature)) return nothing

  const mostError = Math.min(MOST_ERROR.ofWidth * curve.width, MOST_ERROR.ofScan)
  if (!(normalised.centreError <= mostError)) {
    const error = formatNumber(Number(feature.centreError.toPrecision(2)))
    return doubt(`The centre is known only to ±${error}. Count for longer, or take more points.`)
  }

  const shares = placesToDraw(curve)
  const drawn = {
    x: shares.map(placeOf),
    y: shares.map((x) => ys.low + ys.span * valueAt(curve, x)),
  }
  return { ...feature, reliable: true, curve: drawn }
}

function doubt(reason: string): Centring {
  return { reliable: false, reason }
}

function whyDoubted(evidence: Evidence, wanted: Kind, placeOf: (share: number) => number) {
  const kind = kindOf(evidence.curve)
  if (isSaturated(evidence))
    return 'The signal is saturated: its highest readings are all the same.'
  if (hasDropout(evidence)) return 'The signal falls to zero at once, as if it had dropped out.'
  if (isCutShort(evidence)) return `The scan holds no whole ${wanted}. Scan a wider range.`
  if (kind !== wanted) return `The signal has ${withArticle(kind)}, not ${withArticle(wanted)}.`
  if (hasHole(evidence)) return `Too many of the points on the ${kind} have no good value.`

  if (kind === 'edge' && onFlanks(evidence) === 0) {
    return 'The signal jumps between two points, with none on the edge. Take finer steps.'
  }

  const misfit = placeOfMisfit(evidence)
  if (misfit === undefined) return undefined
  return `One ${kind} does not explain the signal near ${formatNumber(placeOf(misfit))}. There may be two.`
}

function withArticle(kind: Kind): string {
  return kind === 'edge' ? 'an edge' : `a ${kind}`
}

/** Evenly over the scan, and as many again over the feature, which may be far narrower. */
function placesToDraw({ centre, width }: Curve): number[] {
  const even = Array.from({ length: CURVE_POINTS + 1 }, (_, index) => index / CURVE_POINTS)
  const close = even.map((share) => centre + (share - 0.5) * 4 * width)
  return [...new Set([...even, ...close.filter((x) => x > 0 && x < 1)])].sort((a, b) => a - b)
}
