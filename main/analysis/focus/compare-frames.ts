import { InputError } from '../../../common/errors.ts'
import type { Frame, Point } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Plane, Size } from '../fft.ts'
import { registerOnThisThread } from '../registration/register.ts'
import { clean, fillStuckPatches, planeOf } from './blemishes.ts'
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

/** Of a larger frame, only the middle is judged. */
const LARGEST_SIDE = 1024

/** Compares the blur of what two frames both show. A frame compared with itself scores 0 or null. */
export const compareFrames = offThread(import.meta.url, compareFramesHere)

export async function compareFramesHere(reference: Frame, frame: Frame): Promise<Comparison> {
  const { radialSpectrumOf } = await import('./radial-spectrum.ts')
  const size = commonSize(reference, frame)
  const [before, after] = [middleOf(reference, size), middleOf(frame, size)]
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
  const shared = { width: size.width - Math.abs(x), height: size.height - Math.abs(y) }
  const aligned = relativeBlur(
    radialSpectrumOf(crop(before, { x: Math.max(-x, 0), y: Math.max(-y, 0) }, shared)),
    radialSpectrumOf(crop(after, { x: Math.max(x, 0), y: Math.max(y, 0) }, shared)),
  )
  return { score: aligned ?? unaligned, shift }
}

function frameOf({ width, height, values }: Plane): Frame {
  return {
    width,
    height,
    geometry: null,
    dtype: 'float32',
    channels: [{ name: '', pixels: values }],
  }
}

function commonSize(a: Size, b: Size): Size {
  const width = Math.min(a.width, b.width, LARGEST_SIDE)
  const height = Math.min(a.height, b.height, LARGEST_SIDE)
  if (Math.min(width, height) >= SMALLEST_SIDE) return { width, height }

  throw new InputError(
    `A frame of ${width} x ${height} pixels is too small to focus on. It takes ${SMALLEST_SIDE} a side.`,
  )
}

function middleOf(frame: Frame, size: Size): Plane {
  const corner = { x: (frame.width - size.width) >> 1, y: (frame.height - size.height) >> 1 }
  return clean(crop(planeOf(frame), corner, size))
}

function crop(plane: Plane, corner: Point, { width, height }: Size): Plane {
  const values = new Float32Array(width * height)

  for (let row = 0; row < height; row++) {
    const from = (corner.y + row) * plane.width + corner.x
    values.set(plane.values.subarray(from, from + width), row * width)
  }
  return { width, height, values }
}
