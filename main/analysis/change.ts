import type { Frame } from '../../common/frames/frame.ts'
import { offThread } from '../../common/worker/off-thread.ts'

/** A variance, in squared counts of the first frame, and its standard error. */
export type Change = { readonly value: number; readonly error: number }

/** How much two frames of one camera differ, apart from their noise and their brightness. */
export const changeBetween = offThread(import.meta.url, measureChange)

/** What is fixed to the camera cancels, and neighbouring pixels share a change but not their noise. */
export function measureChange(before: Frame, after: Frame): Change {
  const [a, b] = [valuesOf(before), valuesOf(after)]
  const gain = meanOf(a) > 0 && meanOf(b) > 0 ? meanOf(a) / meanOf(b) : 1
  const difference = a.map((value, index) => value - gain * Number(b[index]) || 0)
  const products = difference.map((value, index) => value * (difference[index + 1] ?? 0))

  const variance = meanOf(difference.map((value) => value ** 2))
  return { value: meanOf(products), error: variance / Math.sqrt(a.length) }
}

function valuesOf({ channels }: Frame): Float32Array {
  return new Float32Array(channels[0]?.pixels ?? []).map((value) => value || 0)
}

function meanOf(values: Float32Array): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length
}
