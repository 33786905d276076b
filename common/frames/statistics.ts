import type { Pixels } from './frame.ts'

/** All three are null if no value is finite. */
export type Statistics = {
  readonly min: number | null
  readonly max: number | null
  readonly mean: number | null
}

/** A loop that ends and is called again gets compiled, which one over a whole frame hardly does. */
export const PIXELS_AT_A_TIME = 4096

export type Tally = Record<'min' | 'max' | 'sum' | 'count', number>

export const EMPTY_TALLY: Readonly<Tally> = { min: Infinity, max: -Infinity, sum: 0, count: 0 }

/** Of the finite values of all the arrays together. */
export function statisticsOf(pixelArrays: readonly Pixels[]): Statistics {
  return statisticsFrom(tallyOf(pixelArrays, EMPTY_TALLY))
}

export function tallyOf(pixelArrays: readonly Pixels[], before: Readonly<Tally>): Tally {
  const tally = { ...before }

  for (const pixels of pixelArrays) {
    for (let start = 0; start < pixels.length; start += PIXELS_AT_A_TIME) {
      addTo(tally, pixels.subarray(start, start + PIXELS_AT_A_TIME))
    }
  }
  return tally
}

export function statisticsFrom({ min, max, sum, count }: Tally): Statistics {
  return count === 0 ? { min: null, max: null, mean: null } : { min, max, mean: sum / count }
}

function addTo(tally: Tally, pixels: Pixels): void {
  let { min, max, sum, count } = tally

  for (let i = 0; i < pixels.length; i++) {
    const value = pixels[i] ?? 0
    if (!Number.isFinite(value)) continue

    if (value < min) min = value
    if (value > max) max = value
    sum += value
    count++
  }
  Object.assign(tally, { min, max, sum, count })
}
