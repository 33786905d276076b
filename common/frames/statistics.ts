import type { Pixels } from './frame.ts'

/** All three are null if no value is finite. */
export type Statistics = {
  readonly min: number | null
  readonly max: number | null
  readonly mean: number | null
}

/** Of the finite values of all the arrays together. */
export function statisticsOf(pixelArrays: readonly Pixels[]): Statistics {
  let min = Number.POSITIVE_INFINITY
  let max = Number.NEGATIVE_INFINITY
  let sum = 0
  let count = 0

  for (const pixels of pixelArrays) {
    for (let i = 0; i < pixels.length; i++) {
      const value = pixels[i] ?? Number.NaN
      if (!Number.isFinite(value)) continue

      if (value < min) min = value
      if (value > max) max = value
      sum += value
      count++
    }
  }
  return count === 0 ? { min: null, max: null, mean: null } : { min, max, mean: sum / count }
}
