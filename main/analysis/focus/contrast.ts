import type { Frame } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { clean, planeOf } from './blemishes.ts'
import type { Score } from './scores.ts'

/** A frame's variance over its squared mean, without the noise. Null for a black frame. */
export const contrastOf = offThread(import.meta.url, measureContrast)

/** Neighbouring pixels share the sample but not their noise, so their covariance leaves it out. */
export function measureContrast(frame: Frame): Score | null {
  const { width, values } = clean(planeOf(frame))
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length
  const deviation = (index: number) => (values[index] ?? mean) / mean - 1

  let [variance, covariance] = [0, 0]
  for (let index = 0; index < values.length; index++) {
    variance += deviation(index) ** 2 / values.length
    covariance += (deviation(index) * deviation(index + width)) / values.length
  }
  if (!Number.isFinite(variance)) return null

  const noise = Math.abs(variance - covariance)
  const error = Math.sqrt((noise * (noise + 4 * Math.abs(covariance))) / values.length)
  return { value: covariance, error }
}
