/** Fits the shapes that a feature might have, so that its errors can allow for not knowing which. */
import { evidence } from './find-feature.ts'
import { firstGuess } from './first-guess.ts'
import { errorsOf, type Fitted, refine } from './least-squares.ts'
import { type Sample, sumOf } from './samples.ts'
import {
  arctangent,
  edge,
  flatTop,
  gaussian,
  logistic,
  lorentzian,
  pseudoVoigt,
  type Shape,
  skewed,
} from './shapes.ts'

/** `handicap` is the evidence that it takes to be preferred to the plainest shape. */
type Candidate = Fitted & { readonly handicap: number }

export type BestFit = Fitted & { readonly rivals: readonly Candidate[] }

const PEAKS = [pseudoVoigt, lorentzian, ...[3, 4, 6, 10, 20].map(flatTop)]
const EDGES = [logistic, arctangent]
const SKEWS = [0.1, 0.2, 0.35, 0.5, 0.7]
const HANDICAP = { shape: 3, slope: 3, unseenSlope: 14, skew: 5, kind: 6 }

/** A rival that is less likely than this, beside the best, adds nothing to the errors. */
const LEAST_WEIGHT = 0.01

/** The best of all peaks, dips and edges. Its rivals are those of its kind, and include it. */
export function fitLikelyShapes(samples: readonly Sample[], expected: Shape['name']): BestFit {
  const peaks = startsOf(samples, gaussian).flatMap((start) => {
    const variants = variantsOf(samples, start, PEAKS)
    const symmetric = bestOf(samples, variants)
    return [...variants, ...[1, -1].flatMap((side) => skewsOf(samples, symmetric, side))]
  })
  const edges = startsOf(samples, edge).flatMap((start) => variantsOf(samples, start, EDGES))
  const [rivals, others] = expected === 'peak' ? [peaks, edges] : [edges, peaks]
  const [best, other] = [bestOf(samples, rivals), bestOf(samples, others)]

  // Half a flat-topped peak is an edge, with one more way of following the noise.
  const { centre, width } = other.curve
  const isHalf = expected === 'edge' && Math.abs(centre - 0.5) + width / 2 > 0.5
  const isBetter = scoreOf(samples, other, best) + HANDICAP.kind < scoreOf(samples, best, best)
  const isOther = isBetter && (!isHalf || 3 * other.misfit < best.misfit)
  return isOther ? { ...other, rivals: others } : { ...best, rivals }
}

/** Standard errors that take in how far the likely shapes disagree. */
export function errorsAcross(samples: readonly Sample[], best: BestFit) {
  const scores = best.rivals.map((rival) => scoreOf(samples, rival, best))
  const likely = best.rivals
    .map((rival, index) => {
      return { rival, weight: Math.exp((Math.min(...scores) - Number(scores[index])) / 2) }
    })
    .filter(({ weight }) => weight > LEAST_WEIGHT)
    .map((each) => ({ ...each, errors: errorsOf(samples, each.rival, 'HC3') }))

  function errorOf(key: 'centre' | 'width'): number {
    const variance = sumOf(likely, ({ rival, weight, errors }) => {
      return weight * (errors[key] ** 2 + (rival.curve[key] - best.curve[key]) ** 2)
    })
    return Math.sqrt(variance / sumOf(likely, ({ weight }) => weight))
  }
  return { centre: errorOf('centre'), width: errorOf('width') }
}

/** On a level background, and on a sloping one. */
function startsOf(samples: readonly Sample[], plain: Shape): Candidate[] {
  const guess = firstGuess(samples, plain)
  const offset = guess.offset + guess.slope * guess.centre
  const level = refine(samples, { ...guess, offset, slope: 0, isLevel: true })
  const sloping = refine(samples, guess)

  // Where the scan shows little background, a slope can stand in for a shift of the centre.
  const looseness = (fit: Fitted) => errorsOf(samples, fit).centre / Math.sqrt(fit.misfit)
  const isUnseen = looseness(sloping) > 3 * looseness(level)
  return [
    { ...level, handicap: 0 },
    { ...sloping, handicap: isUnseen ? HANDICAP.unseenSlope : HANDICAP.slope },
  ]
}

function variantsOf(samples: readonly Sample[], plain: Candidate, others: readonly Shape[]) {
  const handicap = plain.handicap + HANDICAP.shape
  const variants = [plain]

  for (const shape of others) {
    const { curve } = bestOf(samples, variants)
    variants.push({ ...refine(samples, { ...curve, shape }), handicap })
  }
  return variants
}

/** Leans the peak further to one side for as long as that is not clearly worse. */
function skewsOf(samples: readonly Sample[], symmetric: Candidate, side: number): Candidate[] {
  const handicap = symmetric.handicap + HANDICAP.skew
  const fits: Candidate[] = []
  let last: Fitted = symmetric

  for (const skew of SKEWS) {
    const shape = skewed(symmetric.curve.shape, side * skew)
    const fit = refine(samples, { ...last.curve, shape })
    if (evidence(samples, fit.misfit, last.misfit) > HANDICAP.skew) break

    fits.push({ ...fit, handicap })
    last = fit
  }
  return fits
}

function bestOf(samples: readonly Sample[], candidates: readonly Candidate[]): Candidate {
  return candidates.reduce((best, each) => {
    return scoreOf(samples, each, best) < scoreOf(samples, best, best) ? each : best
  })
}

/** Lower is better. Only differences mean anything. */
function scoreOf(samples: readonly Sample[], { misfit, handicap }: Candidate, beside: Fitted) {
  return handicap - evidence(samples, beside.misfit + Number.MIN_VALUE, misfit)
}
