/**
 * A camera that lags has each score credited to the wrong place. Under the true lag, a place that is
 * visited twice scores the same, and the scores turn no more often than a focus makes them.
 */
import { misfitOf } from './locate-focus.ts'
import { lowestOf, type Probe, type Score, scoredOf } from './scores.ts'

/** One that is dark was taken without the beam, and tells nothing of any place. */
type Exposure = Probe & { readonly isDark?: boolean }

/** Probes in the order taken, and how many humps may flank the focus: 2 for contrast, else 0. */
export type History = { readonly probes: readonly Exposure[]; readonly humps: 0 | 2 }

/** A `revisit` is one acquisition. To `hold` is to acquire at one place until the view is still. */
export type LagCheck = { readonly kind: 'revisit' | 'hold'; readonly at: number }

/** Beyond this rise, scores level off and their order means little. */
const FAR_RISE = 12

const MOST_REVISITS = 3
const FEWEST_FOR_A_BOWL = 4

/** Scores that have risen further are not fitted by a bowl. */
const TOP_OF_BOWL = 60

/** In chi squared: what a lag pays for each first frame that it needn't fit, and what rules it out. */
const COST_OF_A_FRAME = 3
const CLEAR_MISFIT = 6

/** What would tell whether the camera lags, if that is in doubt. Before the end, only if it seems to. */
export function checkForLag(
  history: History,
  lags: readonly number[],
  isEnding: boolean,
): LagCheck | undefined {
  const probes = delayed(history.probes, 0)
  if (!differ(probes)) return undefined

  const isErratic = unlikeRepeats(probes) > 0 || (isEnding && conflictsOf(history, 0) > 1)
  if (isErratic) return { kind: 'hold', at: placeToHold(history, lags) }

  const revisits = revisitsIn(probes)
  const isOdd = revisits === 0 && conflictsOf(history, 0) > 0
  const isInDoubt = isEnding
    ? isOdd || !lags.every((lag) => isRuledOut(history, lag) || fitsWorse(history, lag))
    : isOdd && lags.some((lag) => conflictsOf(history, lag) === 0)
  if (!isInDoubt) return undefined

  return revisits < MOST_REVISITS
    ? { kind: 'revisit', at: placeToRevisit(history, lags) }
    : { kind: 'hold', at: placeToHold(history, lags) }
}

/** A sample may have humps of its own, so only those that the lag adds count against it. */
function isRuledOut(history: History, lag: number): boolean {
  const credited = delayed(history.probes, lag)
  return unlikeRepeats(credited) > 0 || humpsIn(credited) > humpsIn(delayed(history.probes, 0))
}

function fitsWorse({ probes, humps }: History, lag: number): boolean {
  function misfitWith(delay: number): number {
    const points = scoredOf(delayed(probes, delay))
    const floor = lowestOf(points)?.value ?? 0
    const near = points.filter(({ value }) => value - floor < TOP_OF_BOWL)
    return COST_OF_A_FRAME * delay + (near.length < 3 ? 0 : misfitOf(near))
  }

  const isBowl = humps === 0 && scoredOf(probes).length >= FEWEST_FOR_A_BOWL
  return isBowl && misfitWith(lag) - misfitWith(0) > CLEAR_MISFIT
}

/** The lag that was `measured`, unless the probes are at odds with it and agree with another. */
export function settleLag(history: History, lags: readonly number[], measured: number): number {
  const explains = (lag: number) =>
    conflictsOf(history, lag) === 0 && differ(delayed(history.probes, lag))
  if (conflictsOf(history, measured) < 2) return measured
  return [0, ...lags].find(explains) ?? measured
}

function differ(probes: readonly Probe[]): boolean {
  const isWorse = clearlyWorseAmong(probes)
  return probes.some((a) => probes.some((b) => isWorse(a.score, b.score)))
}

/** Where, if it looks as it did before, most of the lags are ruled out. */
function placeToRevisit(history: History, lags: readonly number[]): number {
  const { probes } = history
  const isWorse = clearlyWorseAmong(probes)

  const options = delayed(probes, 0).map((probe) => {
    const after = { ...history, probes: [...probes, probe] }
    const ruledOut = lags.filter((lag) => isRuledOut(after, lag))
    const unlike = probes.slice(-2).filter(({ score }) => {
      return isWorse(score, probe.score) || isWorse(probe.score, score)
    })
    return { at: probe.at, worth: 3 * ruledOut.length + unlike.length }
  })
  return options.reduce((best, option) => (option.worth > best.worth ? option : best)).at
}

/** A place whose view differs from the last one's: the best, under the likeliest lag. */
function placeToHold(history: History, lags: readonly number[]): number {
  const [likeliest = 0] = lags.toSorted((a, b) => conflictsOf(history, a) - conflictsOf(history, b))
  const last = Number(history.probes.at(-1)?.at)
  const places = history.probes.map(({ at }) => at)
  const distanceOf = (at: number) => Math.abs(at - last)
  const farthest = places.reduce((a, b) => (distanceOf(a) > distanceOf(b) ? a : b))

  const best = lowestOf(scoredOf(delayed(history.probes, likeliest)))?.at ?? last
  return distanceOf(best) > distanceOf(farthest) / 8 ? best : farthest
}

/** Each score at the place where it was really exposed. The first few were before the search. */
function delayed(probes: readonly Exposure[], lag: number): Probe[] {
  return probes.slice(lag).flatMap(({ score, isDark }, index) => {
    return isDark ? [] : { at: Number(probes[index]?.at), score }
  })
}

function conflictsOf({ probes, humps }: History, lag: number): number {
  const credited = delayed(probes, lag)
  return unlikeRepeats(credited) + Math.max(0, humpsIn(credited) - humps)
}

function revisitsIn(probes: readonly Probe[]): number {
  return probes.length - new Set(probes.map(({ at }) => at)).size
}

function unlikeRepeats(probes: readonly Probe[]): number {
  const isWorse = clearlyWorseAmong(probes)
  return probes.filter((a) => probes.some((b) => a.at === b.at && isWorse(a.score, b.score))).length
}

/** How often, along the parameter, the scores clearly rise and then clearly fall. */
export function humpsIn(probes: readonly Probe[]): number {
  const isWorse = clearlyWorseAmong(probes)
  let [humps, hasRisen] = [0, false]
  let since: Probe[] = []

  for (const probe of probes.toSorted((a, b) => a.at - b.at)) {
    const turns = since.some(({ score }) => {
      return hasRisen ? isWorse(score, probe.score) : isWorse(probe.score, score)
    })
    if (turns) {
      humps += Number(hasRisen)
      hasRisen = !hasRisen
      since = []
    }
    since.push(probe)
  }
  return humps
}

/** Stricter than `isWorse`, since a false conflict could rule out the true lag. */
function clearlyWorseAmong(probes: readonly Probe[]) {
  const floor = lowestOf(scoredOf(probes))?.value ?? 0

  return (score: Score | null, than: Score | null): boolean => {
    if (!than || than.value - floor > FAR_RISE) return false
    if (!score) return true

    const doubt = Math.min(3 * Math.hypot(score.error, than.error), 3)
    return score.value - than.value > Math.max(doubt, 0.3) + 0.3 * (than.value - floor)
  }
}
