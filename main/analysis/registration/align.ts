import type { Point } from '../../../common/frames/frame.ts'
import { clamp } from '../../../common/numbers.ts'
import type { Plane } from '../fft.ts'
import { confidenceOf } from './confidence.ts'
import { type Evidence, evidenceOf } from './evidence.ts'
import { areaOf, type Box, overlapOf, rounded } from './plane.ts'
import { type Fit, refine } from './refine.ts'
import { findCandidates, type Sketches, sketchesOf } from './search.ts'
import { type Support, supportOf } from './support.ts'

export type Placement = Evidence &
  Support & {
    /** Where a's first pixel lies in b. */
    readonly offset: Point
    /** The share of a that lies on b. */
    readonly overlap: number
  }

export type Alignment = Placement & { readonly confidence: number }

export type AlignOptions = {
  /** As a share of the largest overlap that the two can have. */
  readonly minOverlap: number
  readonly most: number
  /** Whether a second, separate copy of a in b is another match, and no cause for doubt. */
  readonly allowCopies: boolean
}

/** How many candidates beyond those asked for are looked at, if they come near the best. */
const RIVALS = 4
const RIVAL_PROMISE = 0.6

/** A larger overlap is refined on a part of this size. */
const LARGEST_SIDE = 768

/** The places at which a fits on b, best first. The planes have the same pixels. */
export function align(
  a: Plane,
  b: Plane,
  options: AlignOptions,
  sketches = sketchesOf(a, b),
): Alignment[] {
  const { minOverlap, most, allowCopies } = options
  const candidates = findCandidates(sketches, minOverlap, most + RIVALS)
  const worthwhile = RIVAL_PROMISE * (candidates[0]?.promise ?? 0)

  const placements = candidates
    .filter(({ promise }, rank) => rank < most || promise > worthwhile)
    .flatMap(({ offset }) => place(a, b, sketches, offset) ?? [])
    .sort((one, other) => other.information * other.overlap - one.information * one.overlap)
    .filter((one, rank, all) => !all.slice(0, rank).some((other) => isWithin(one, other, 2, 2)))

  const reach = allowCopies ? 0.75 : Infinity
  return placements.slice(0, most).map((one) => {
    const rivals = placements.filter(
      (other) => other !== one && isWithin(one, other, reach * a.width, reach * a.height),
    )
    return { ...one, confidence: confidenceOf(one, rivals) }
  })
}

function place(a: Plane, b: Plane, sketches: Sketches, start: Point): Placement | null {
  const support = supportOf(sketches, start)
  const fit = refine(a, b, start, (overlap) => partAround(support.strongest, overlap))
  return fit && placementOf(a, b, fit, support)
}

export function placementOf(a: Plane, b: Plane, fit: Fit, support: Support): Placement {
  const overlap = areaOf(overlapOf(a, b, rounded(fit.offset))) / areaOf(a)
  return { ...evidenceOf(fit), ...support, offset: fit.offset, overlap }
}

function partAround(centre: Point, box: Box): Box {
  const width = Math.min(box.width, LARGEST_SIDE)
  const height = Math.min(box.height, LARGEST_SIDE)
  const start = (wanted: number, first: number, slack: number) =>
    clamp(Math.round(wanted), first, first + slack)

  return {
    left: start(centre.x - width / 2, box.left, box.width - width),
    top: start(centre.y - height / 2, box.top, box.height - height),
    width,
    height,
  }
}

function isWithin({ offset: one }: Placement, { offset: other }: Placement, x: number, y: number) {
  return Math.abs(one.x - other.x) < x && Math.abs(one.y - other.y) < y
}
