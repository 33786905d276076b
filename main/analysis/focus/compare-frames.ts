import { InputError } from '../../../common/errors.ts'
import type { Frame, Point } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { registerOnThisThread } from '../registration/register.ts'
import { clean, fillStuckPatches, planeOf } from './blemishes.ts'
import { crop, frameOf, middleOf } from './crop.ts'
import { relativeBlur } from './relative-blur.ts'
import type { Score } from './scores.ts'

export type Comparison = {
  /** How much more blurred it is than the reference. Null if either has no features. */
  readonly score: Score | null
  /** The pixels by which the image has moved. Unless it is sure, that is only a guess. */
  readonly shift: (Point & { readonly isSure: boolean }) | null
}

/** A grating, which fits in many places, stays below this confidence. */
const FAIR_GUESS = 0.2

const SMALLEST_SIDE = 8

/** Compares the blur of what two frames both show. A frame compared with itself scores 0 or null. */
export const compareFrames = offThread(import.meta.url, compareFramesHere)

export async function compareFramesHere(reference: Frame, frame: Frame): Promise<Comparison> {
  const { radialSpectrumOf } = await import('./radial-spectrum.ts')
  const before = clean(middleOf(planeOf(reference), frame))
  const after = clean(middleOf(planeOf(frame), reference))
  const { width, height } = before
  if (Math.min(width, height) < SMALLEST_SIDE) {
    throw new InputError(
      `A frame of ${width} x ${height} pixels is too small to focus on. It takes ${SMALLEST_SIDE} a side.`,
    )
  }
  fillStuckPatches(before, after)

  const unaligned = relativeBlur(radialSpectrumOf(before), radialSpectrumOf(after))
  if (!unaligned) return { score: null, shift: null }

  const { dx, dy, reliable, confidence } = await registerOnThisThread(
    frameOf(before),
    frameOf(after),
  )
  const shift = confidence < FAIR_GUESS ? null : { x: dx, y: dy, isSure: reliable }
  if (!reliable) return { score: unaligned, shift }

  const [x, y] = [Math.round(dx), Math.round(dy)]
  const shared = { width: width - Math.abs(x), height: height - Math.abs(y) }
  const aligned = relativeBlur(
    radialSpectrumOf(crop(before, { x: Math.max(-x, 0), y: Math.max(-y, 0) }, shared)),
    radialSpectrumOf(crop(after, { x: Math.max(x, 0), y: Math.max(y, 0) }, shared)),
  )
  return { score: aligned ?? unaligned, shift }
}
