/**
 * How far out of focus something is, up to a constant: near focus, a parabola that rises by about 1
 * over a depth of focus. `error` is one standard deviation. `pixel` is the rise that a pixel of blur
 * gives, if that is less than 1, as it is where the image holds no fine detail.
 */
export type Score = { readonly value: number; readonly error: number; readonly pixel?: number }

/** One acquisition. It has no score if it showed no features. */
export type Probe = { readonly at: number; readonly score: Score | null }

export type Scored = Score & { readonly at: number }

/** A smaller rise is not taken for a change of focus, however sure it is. */
const SMALLEST_RISE = 0.03

/** A larger rise is real, however unsure its size is. */
const SURE_RISE = 3

const MOST_LEVEL = 0.5

/** The probes that have a score, from low to high along the parameter. */
export function scoredOf(probes: readonly Probe[]): Scored[] {
  const scored = probes.flatMap(({ at, score }) => (score ? { at, ...score } : []))
  return scored.sort((a, b) => a.at - b.at)
}

export function lowestOf<Point extends Score>(points: readonly Point[]): Point | undefined {
  return points.toSorted((a, b) => a.value - b.value)[0]
}

/** Whether `point` is worse than `best` by more than noise explains. */
export function isWorse(point: Score, best: Score): boolean {
  const doubt = 3 * Math.hypot(point.error, best.error)
  return point.value - best.value > Math.max(SMALLEST_RISE, Math.min(doubt, SURE_RISE))
}

/** Whether `point` shows no sign of being worse than `best`. */
export function isLevel(point: Score, best: Score): boolean {
  const doubt = Math.hypot(point.error, best.error)
  return point.value - best.value <= Math.max(SMALLEST_RISE, Math.min(doubt, MOST_LEVEL))
}

export function inUnitsOf(unit: number, probes: readonly Probe[]): Probe[] {
  return probes.map(({ at, score }) => {
    return { at, score: score && { value: score.value / unit, error: score.error / unit } }
  })
}
