/** A transparent sample is bright on one side of the focus where it is dark on the other. */
import type { Frame } from '../../../common/frames/frame.ts'
import { dot } from '../../../common/numbers.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { clean, planeOf } from './blemishes.ts'

/** Part of the contrast never reverses, so real samples reach only about -0.4. */
const REVERSED = -0.15

export const isReversed = offThread(import.meta.url, isReversedHere)

export function isReversedHere(one: Frame, other: Frame): boolean {
  const [a, b] = [deviationsOf(one), deviationsOf(other)]
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) < REVERSED
}

function deviationsOf(frame: Frame): Float32Array {
  const { values } = clean(planeOf(frame))
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length
  return values.map((value) => value - mean)
}
