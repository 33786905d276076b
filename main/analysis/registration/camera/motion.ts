/** Finds a sample that has moved behind whatever has not, by fading the latter out. */
import type { Point } from '../../../../common/frames/frame.ts'
import { distance } from '../../../../common/frames/geometry.ts'
import type { Alignment, Placement } from '../align.ts'
import { confidenceOf, RELIABLE } from '../confidence.ts'
import { mapped, type Pair } from '../plane.ts'
import { findCandidates, sketchesOf } from '../search.ts'
import { jointFit } from './joint-fit.ts'
import { hidesCell, openQuantile } from './mask.ts'
import { type PatternedPlacement, placeDespitePattern, UNMOVED } from './pixel-pattern.ts'
import { recombined, resampled, type Scale, scalesOf, unlikeness } from './scales.ts'
import type { View } from './view.ts'

export type Motion = Alignment &
  PatternedPlacement & {
    /** Of the places that clearly fit either at the offset or with no shift, the share that does the first. */
    readonly vote: number
  }

type Layers = View & { readonly scales: readonly Scale[] }

/** Where the frames differ by less than `share` of what is usual, fade by that ratio to this power. */
type Fading = { readonly share: number; readonly power: number }

/** Brings what is fixed down to the strength of what moves. */
const GENTLE: Fading = { share: 0.5, power: 0.5 }
const HARSH: Fading = { share: 1, power: 2 }

/** In pixels. Less than this is no motion, and up to `NEAR` the camera's own match can pull on it. */
export const LEAST_MOTION = 0.5
export const NEAR = 6

/** A standard error, in pixels. */
const EXACT_ENOUGH = 0.15

/** How many times less unlike the frames must be, one way than the other, for a place to vote. */
const CLEARLY = 1.5

/** At a far offset, about this share of the places vote for it by chance. */
const FAR_QUORUM = 0.04

const MOST_ROUNDS = 5

/** In standard deviations of lopsidedness. */
const WORTH_FOLLOWING = 2.5
const MOVED = 3.5

/** `plain` is how the frames match as they are. */
export function motionIn(view: View, minOverlap: number, plain: Placement): Motion | null {
  if (!view.hasChanged && !view.shadows.isHidden.includes(1)) return null

  const layers = { ...view, scales: scalesOf(view.pair) }
  const [best, ...others] = startsOf(layers, minOverlap, plain.offset)
    .flatMap((start) => follow(layers, start) ?? [])
    .filter(({ lopsidedness }) => lopsidedness > MOVED)
    .sort((one, other) => other.information * other.overlap - one.information * one.overlap)
  if (!best) return null

  const rivals = others.filter(({ offset }) => distance(offset, best.offset) > 2)
  const isFar = lengthOf(best.offset) > NEAR
  const placed = isFar ? sharpened(view, best) : isSame(best, plain) ? best : freed(layers, best)
  if (lengthOf(placed.offset) <= LEAST_MOTION) return null

  const confidence = confidenceOf(placed, rivals)
  const found = { ...placed, confidence, vote: voteFor(layers, best.offset) }
  return isFar && confidence < RELIABLE ? retried(view, found, rivals) : found
}

export function isSame(one: Placement, other: Placement): boolean {
  return distance(one.offset, other.offset) < Math.max(0.15, Math.min(one.error, other.error))
}

export const lengthOf = ({ x, y }: Point): number => Math.hypot(x, y)

/** The best offsets between those parts of the frames that differ, and perhaps the `hint`. */
function startsOf({ pair, stop, scales }: Layers, minOverlap: number, hint: Point): Point[] {
  const changing = recombined(scales, pair[0], UNMOVED, ({ change, cell }) => {
    const usual = openQuantile(stop, change, cell, 0.5) || 1
    return mapped(change, (value) => Math.min(value, usual) / Math.sqrt(usual))
  })

  const candidates = findCandidates(sketchesOf(...changing), minOverlap, 4)
  const [first] = candidates
  if (!first) return [hint]

  // What is left of the camera may still make the highest peak.
  const rival = lengthOf(first.offset) < 2 && candidates.find(({ offset }) => lengthOf(offset) > 4)
  const enough = Math.min(0.6 * first.promise, rival ? 0.8 * rival.promise : Infinity)
  const peaks = candidates.filter(({ promise }) => promise > enough).map(({ offset }) => offset)
  const isNew = peaks.every((peak) => distance(peak, hint) > 3)

  return [...peaks, ...(isNew ? [hint] : [])].filter((start) => {
    return (placeDespitePattern(changing, start)?.lopsidedness ?? 0) > WORTH_FOLLOWING
  })
}

/** Each offset shows better what doesn't move with it, and without that the next is better still. */
function follow(layers: Layers, start: Point): PatternedPlacement | null {
  let from = start
  for (let rounds = 1; ; rounds++) {
    const found = placeDespitePattern(movingBy(layers, from, GENTLE), from)
    if (!found || rounds === MOST_ROUNDS || found.lopsidedness < WORTH_FOLLOWING) return found
    if (distance(from, found.offset) < 0.05 || lengthOf(found.offset) < 0.1) return found
    from = found.offset
  }
}

/** A faint sample behind a strong pattern is placed more exactly by fitting both at once. */
function sharpened({ pair }: View, found: PatternedPlacement): PatternedPlacement {
  if (found.error < EXACT_ENOUGH || found.error > 1) return found

  const { offset, error } = jointFit(pair, found.offset)
  const isBetter = error < 0.8 * found.error && distance(offset, found.offset) < 3 * found.error
  return isBetter ? { ...found, offset, error: Math.max(error, found.error / 2) } : found
}

/** Fading leaves enough of a strong shadow to spoil the agreement, and painting over it doesn't. */
function retried({ unshadowed }: View, found: Motion, rivals: readonly Placement[]): Motion {
  const placed = placeDespitePattern(unshadowed, found.offset)
  if (!placed || distance(placed.offset, found.offset) > 0.5) return found

  const confidence = confidenceOf({ ...placed, information: found.information }, rivals)
  return { ...found, confidence: Math.max(found.confidence, confidence) }
}

/** At the scale that is most in favour, since a pattern of pixels has the finer ones to itself. */
function voteFor({ scales, shadows }: Layers, offset: Point): number {
  const votes = scales.slice(0, 4).map(({ detail: [a, b], change, cell }) => {
    const misfits = unlikeness([a, resampled(b, b, 1, offset)], cell).values
    const tally = { moved: 0, still: 0 }
    for (const [at, misfit] of misfits.entries()) {
      if (hidesCell(shadows, at % change.width, Math.floor(at / change.width), cell)) continue
      const ratio = (change.values[at] ?? 0) / misfit
      if (ratio > CLEARLY) tally.moved++
      if (ratio < 1 / CLEARLY) tally.still++
    }
    const quorum = lengthOf(offset) > NEAR ? Math.max(3, FAR_QUORUM * misfits.length) : 3
    return tally.moved / (tally.moved + tally.still + quorum)
  })
  return Math.max(...votes)
}

/** A small shift is still pulled towards none. How far harsher fading moves it shows by how much. */
function freed(layers: Layers, pulled: PatternedPlacement): PatternedPlacement {
  const harsh = placeDespitePattern(movingBy(layers, pulled.offset, HARSH), pulled.offset)
  if (!harsh) return pulled

  const pull = distance(harsh.offset, pulled.offset)
  const isBeyond = lengthOf(harsh.offset) > lengthOf(pulled.offset)
  const offset = isBeyond && pull > pulled.error ? harsh.offset : pulled.offset
  return { ...pulled, offset, error: Math.max(pulled.error, (isBeyond ? 0.75 : 0.4) * pull) }
}

/** The frames, faded wherever they are more alike in place than at `offset`. */
function movingBy({ pair, stop, scales }: Layers, offset: Point, fading: Fading): Pair {
  return recombined(scales, pair[0], offset, ({ detail: [a, b], change, cell }) => {
    const misfit = unlikeness([a, resampled(b, b, 1, offset)], cell).values
    const there = resampled(change, change, 1, { x: offset.x / cell, y: offset.y / cell }).values
    const least = mapped(change, (value, at) => Math.min(value, there[at] ?? 0))
    const gain = mapped(least, (value, at) => value / (misfit[at] ?? 1))

    // A pattern of pixels lowers every cell alike, and must stay white to be left out later.
    const fair = 0.7 * Math.min(1, openQuantile(stop, gain, cell, 0.5) || 1)
    const usual = fading.share * (openQuantile(stop, change, cell, 0.5) || 1)
    return mapped(gain, (value, at) => {
      const changed = (least.values[at] ?? 0) / usual
      const fits = Math.min(1, value / fair)
      return fits * fits * (changed < 1 ? changed ** fading.power : 1)
    })
  })
}
