/**
 * Dust, a field stop, shading and a sensor's patterns match perfectly with no shift at all, and often
 * better than the sample does. So a match near no shift is believed only once they are accounted for.
 */
import type { Point } from '../../../../common/frames/frame.ts'
import { dot } from '../../../../common/numbers.ts'
import type { Plane } from '../../fft.ts'
import { type Alignment, type AlignOptions, align } from '../align.ts'
import { confidenceOf, RELIABLE } from '../confidence.ts'
import { areaOf, binned, both, cropped, type Pair } from '../plane.ts'
import { type Sketches, sketchesOf } from '../search.ts'
import { isSame, lengthOf, type Motion, motionIn, NEAR } from './motion.ts'
import { showsSample } from './still-sample.ts'
import { type View, viewOf } from './view.ts'

export type SampleAlignment = Alignment & {
  /** The planes match in place, and nothing shows that this isn't the camera's doing. */
  readonly mayBeCamera?: boolean
}

/** The confidence of a good match that the camera may have made or pulled aside. */
const DOUBTFUL = 0.3

/** Larger frames are looked at twice: binned to this side, and by their middle. */
const LARGEST_SIDE = 512
const SMALLEST_SIDE = 24

/** Frames that correlate less than this in place show too little of the camera for it to matter. */
const LEAST_IN_PLACE = 0.1

/** Motion that fewer places than this vote for, before a still sample, is of something that lives in it. */
const MINORITY = 0.25
const MAJORITY = 0.45

/** In 64ths of the frame. A motion that rests on fewer is easily made or bent by the fading. */
const FEWEST_CELLS = 7

/** In standard deviations of lopsidedness. */
const SUSPICIOUS = 4.5

/** Where a's sample lies in b. The planes have the same pixels, and a smaller one is the other's middle. */
export function alignSample(
  a: Plane,
  b: Plane,
  options: Omit<AlignOptions, 'most'>,
): SampleAlignment | undefined {
  const sketches = sketchesOf(a, b)
  const [plain] = align(a, b, { ...options, most: 1 }, sketches)
  const width = Math.min(a.width, b.width)
  const height = Math.min(a.height, b.height)
  if (!plain || Math.min(width, height) < SMALLEST_SIDE) return plain

  const [inA, inB] = [middleOf(a, width, height), middleOf(b, width, height)]
  const origin = { x: inB.left - inA.left, y: inB.top - inA.top }
  const relative = moved(plain, { x: -origin.x, y: -origin.y })
  if (isClearOfCamera(relative, sketches)) return plain

  const pair = [cropped(a, inA), cropped(b, inB)] as const
  return moved(reconsider(pair, relative, options.minOverlap), origin)
}

function isClearOfCamera({ offset, confidence, agreement }: Alignment, { a, b }: Sketches) {
  const length = lengthOf(offset)
  if (confidence >= RELIABLE) return length > (agreement > 0.9 ? NEAR : 3 * NEAR)
  if (length < NEAR) return false

  const [width, height] = [Math.min(a.width, b.width), Math.min(a.height, b.height)]
  const [inA, inB] = both([a, b], (plane) => cropped(plane, middleOf(plane, width, height)))
  const power = Math.sqrt(dot(inA.values, inA.values) * dot(inB.values, inB.values))
  return dot(inA.values, inB.values) < LEAST_IN_PLACE * power
}

function reconsider(pair: Pair, plain: Alignment, minOverlap: number): SampleAlignment {
  const bin = Math.ceil(Math.sqrt(areaOf(pair[0])) / LARGEST_SIDE)
  const whole = viewOf(both(pair, (plane) => binned(plane, bin)))
  const motion = motionAtAnyScale(pair, whole, bin, plain, minOverlap)

  const hasMoved = motion !== null && motion.confidence >= RELIABLE
  if (plain.confidence < RELIABLE) return hasMoved ? motion : plain
  if (motion && isSame(motion, plain)) return plain

  if (lengthOf(plain.offset) > NEAR) return hasMoved ? motion : plain

  const isSuspect = motion !== null && castsDoubt(motion)
  const isWidespread = isSuspect && motion.vote >= MAJORITY && motion.cells >= FEWEST_CELLS
  if (hasMoved && isWidespread) return motion
  if (!isSuspect && showsSample(whole, magnified(plain, 1 / bin))) {
    return plain
  }
  if (hasMoved && isSuspect && lengthOf(motion.offset) > NEAR) return motion
  return isSuspect
    ? { ...motion, confidence: Math.min(motion.confidence, DOUBTFUL) }
    : { ...plain, confidence: DOUBTFUL, mayBeCamera: true }
}

/** Whether a motion, though not enough to go by, is too much for a still sample. */
function castsDoubt({ offset, confidence, lopsidedness, vote, cells }: Motion): boolean {
  if (confidence >= RELIABLE) return lopsidedness > SUSPICIOUS && vote > MINORITY / 2
  // A search of every offset always turns up some far one that is a little lopsided.
  const isWeak = confidence < DOUBTFUL && lopsidedness < 2.5 * SUSPICIOUS
  const isChance = lengthOf(offset) > NEAR && (cells < FEWEST_CELLS || isWeak)
  return !isChance && lopsidedness > SUSPICIOUS && vote > MINORITY
}

/** A large frame's middle shows a small shift best, and only the whole of it shows a large one. */
function motionAtAnyScale(
  pair: Pair,
  whole: View,
  bin: number,
  plain: Alignment,
  minOverlap: number,
) {
  if (bin === 1) return motionIn(whole, minOverlap, plain)

  const middle = both(pair, (plane) => cropped(plane, middleOf(plane, LARGEST_SIDE, LARGEST_SIDE)))
  const fine = motionIn(viewOf(middle), minOverlap, plain)
  if (fine && fine.confidence >= RELIABLE) return fine

  const coarse = motionIn(whole, minOverlap, magnified(plain, 1 / bin))
  return coarse ? magnified(coarse, bin) : fine
}

function magnified<Found extends Alignment>(found: Found, times: number): Found {
  const offset = { x: times * found.offset.x, y: times * found.offset.y }
  const scaled = { ...found, offset, error: times * found.error }
  return { ...scaled, confidence: Math.min(found.confidence, confidenceOf(scaled, [])) }
}

function moved<Found extends Alignment>(found: Found, by: Point): Found {
  return { ...found, offset: { x: found.offset.x + by.x, y: found.offset.y + by.y } }
}

function middleOf(plane: Plane, widest: number, highest: number) {
  const [width, height] = [Math.min(plane.width, widest), Math.min(plane.height, highest)]
  return { left: (plane.width - width) >> 1, top: (plane.height - height) >> 1, width, height }
}
