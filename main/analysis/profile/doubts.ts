/** Why a feature that stands clear of the noise may still be no place to move to. */
import { medianOf } from '../../../common/numbers.ts'
import { type Sample, sumOf } from './samples.ts'
import { type Curve, valueAt } from './shapes.ts'

/** Positions and values span 0 to 1. */
export type Evidence = {
  readonly samples: readonly Sample[]
  readonly curve: Curve
  /** The positions of the points that have no value, or were left out as hot. */
  readonly missing: readonly number[]
  /** Where a reading of zero lies among the values. */
  readonly zero: number
  readonly areCounts: boolean
}

/** A residual must be this many times its noise to count. */
const SIGNIFICANT = 4.5

/** As shares of the feature's height: the most that the fit may miss, on the feature and off it. */
const MOST_MISSED = { peak: 0.2, edge: 0.45, elsewhere: 0.5 }

/** The top was cut off: several readings in a row are the very same, and they begin abruptly. */
export function isSaturated(evidence: Evidence): boolean {
  const { samples, areCounts, zero } = evidence
  const isAbrupt = (index: number) => (samples[index]?.y ?? 1) < 0.98
  const isCutOff = runsOf(samples, ({ y }) => y === 1).some(({ start, end }) => {
    return end - start >= 3 && [start - 2, start - 1, end, end + 1].some(isAbrupt)
  })

  // A signal with no noise at all is as level at its foot. So are counts with no background.
  const hasLevelFoot = runsOf(samples, ({ y }) => y === 0).some(
    ({ start, end }) => end - start >= 3,
  )
  const isCounted = areCounts && zero === 0 && onFlanks(evidence) > 0
  return isCutOff && (isCounted || !hasLevelFoot)
}

/** The signal fell to nothing, or came back, between one point and the next. */
export function hasDropout(evidence: Evidence): boolean {
  const { samples, curve, zero } = evidence
  const { shape, amplitude, centre } = curve
  const flanks = [-1, 1].map((side) => onFlanks(evidence, (x) => (x - centre) * side > 0))
  const isPeak = shape.name === 'peak' && amplitude > 0

  const isOut = ({ y }: Sample) => Math.abs(y - zero) < 0.03 * Math.abs(amplitude)
  const cliffs = runsOf(samples, isOut)
    .filter(({ start, end }) => end - start >= 2)
    .flatMap(({ start, end }) => [samples[start - 1] ?? [], samples[end] ?? []].flat())
    .filter(({ y }) => y - zero > 0.4 * Math.abs(amplitude))

  // A peak may be steep on both sides, and a dip or an edge may have a point or two on its way down.
  if (isPeak) return (cliffs.length > 0 && Math.max(...flanks) >= 4) || losesBackground(evidence)
  return cliffs.length > 0 && (Math.max(...flanks) === 0 || Math.max(...flanks) >= 4)
}

/** Near a peak that stands on a background, the signal falls from well above that to nothing. */
function losesBackground({ samples, curve: { centre, width }, zero }: Evidence): boolean {
  const levels = samples.map(({ x, y }) => ({ x: (x - centre) / width, y: y - zero }))

  return [-1, 1].some((side) => {
    const beside = levels.filter(({ x }) => x * side > 1)
    const background = medianOf(beside.map(({ y }) => y)) ?? 0
    const least = Math.min(...beside.map(({ y }) => y))
    if (beside.length < 3 || !(least > 0.3 * background && background > 0)) return false

    return runsOf(levels, ({ y }) => Math.abs(y) < 0.03 * background).some(({ start, end }) => {
      const isBrink = (index: number) => {
        const { x = Infinity, y = 0 } = levels[index] ?? {}
        return Math.abs(x) < 1.5 && y > 3 * background
      }
      return isBrink(start - 1) || isBrink(end)
    })
  })
}

/** How many points lie between a tenth and nine tenths of the way up, by the fit and as read. */
export function onFlanks({ samples, curve }: Evidence, isCounted = (_x: number) => true): number {
  const { shape, offset, slope, amplitude, centre, width } = curve

  return samples.filter(({ x, y }) => {
    const levels = [shape.value((x - centre) / width), (y - offset - slope * x) / amplitude]
    return isCounted(x) && levels.every((level) => Math.abs(level - 0.5) < 0.4)
  }).length
}

/** Over a third of the points on the feature have no value. */
export function hasHole({ samples, curve: { centre, width }, missing }: Evidence): boolean {
  const isOn = (x: number) => Math.abs(x - centre) < 0.6 * width
  const lost = missing.filter(isOn).length
  return lost >= 2 && 2 * lost > samples.filter(({ x }) => isOn(x)).length
}

/**
 * A peak must come down to half its height on both sides. A scan of its top alone will do too, if it
 * falls about as far each way. An edge needs some level ground beyond each end of its rise.
 */
export function isCutShort({ curve: { shape, centre, width } }: Evidence): boolean {
  if (shape.name === 'edge') return Math.min(centre, 1 - centre) < 0.7 * width

  const ends = [0, 1].map((end) => shape.value((end - centre) / width))
  const [least, most] = [1 - Math.max(...ends), 1 - Math.min(...ends)]
  return least < 0.5 && (most > 0.75 || least < 0.3 * most)
}

/** Where the points stand well away from the fit, beyond their noise: a second feature, say. */
export function placeOfMisfit({ samples, curve }: Evidence): number | undefined {
  const { shape, amplitude, centre, width } = curve
  const residuals = samples.map(({ x, y }) => ({ x, y: y - valueAt(curve, x) }))
  const isOn = ({ x }: Sample) => Math.abs(x - centre) < width
  const across = residuals.filter(isOn).length

  // With few points on it, a second top would pass for noise.
  const mostNoise = across < 24 ? 0.07 * Math.abs(amplitude) : Infinity
  const noise = {
    on: Math.min(noiseOf(residuals.filter(isOn)), mostNoise),
    all: noiseOf(residuals),
  }
  const lengths = new Set([2, 3, across / 6, across / 3].map((n) => Math.max(Math.round(n), 2)))

  const stretches = [...lengths].flatMap((length) =>
    residuals.slice(length - 1).map((_, start) => {
      const stretch = residuals.slice(start, start + length)
      const [x, y] = [sumOf(stretch, ({ x }) => x) / length, sumOf(stretch, ({ y }) => y) / length]
      const [share, scatter] = stretch.some(isOn)
        ? [MOST_MISSED[shape.name], noise.on]
        : [MOST_MISSED.elsewhere, noise.all]
      const allowed = Math.max(share * Math.abs(amplitude), (SIGNIFICANT * scatter) / length ** 0.5)
      return { x, excess: Math.abs(y) / allowed }
    }),
  )
  const worst = stretches.reduce((a, b) => (b.excess > a.excess ? b : a))
  return worst.excess > 1 ? worst.x : undefined
}

/** From how each stands beside its neighbours, which a smooth misfit hardly adds to. */
function noiseOf(residuals: readonly Sample[]): number {
  const bends = residuals.slice(2).map(({ y }, index) => {
    return Math.abs(y - 2 * Number(residuals[index + 1]?.y) + Number(residuals[index]?.y))
  })
  // The mean size of a normal value is 0.8 of its deviation, and a bend has 6 times the variance.
  return sumOf(bends, (bend) => bend) / Math.max(bends.length, 1) / (0.8 * Math.sqrt(6))
}

/** `end` is the index after the last. */
function runsOf(samples: readonly Sample[], isIn: (sample: Sample) => boolean) {
  const runs: { start: number; end: number }[] = []

  for (const [index, sample] of samples.entries()) {
    if (!isIn(sample)) continue
    const last = runs.at(-1)
    if (last?.end === index) last.end++
    else runs.push({ start: index, end: index + 1 })
  }
  return runs
}
