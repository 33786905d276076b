import { autoContrast, finiteSample } from '../../common/frames/contrast.ts'
import type { Pixels } from '../../common/frames/frame.ts'
import { statisticsOf } from '../../common/frames/statistics.ts'
import { clamp } from '../../common/numbers.ts'

/** Even bins from `low` to `high`. The first and the last also count what lies beyond. */
export type Histogram = {
  readonly low: number
  readonly high: number
  readonly counts: readonly number[]
  readonly isWhole: boolean
}

const MOST_SAMPLES = 65_536
const MOST_BINS = 96

/** In spans of the automatic limits, so that a hot pixel doesn't squeeze all else into one bin. */
const REACH = 1

export function histogramOf(pixels: Pixels): Histogram {
  const sample = finiteSample(pixels, MOST_SAMPLES)
  const { min, max } = statisticsOf([sample])
  const usual = autoContrast(pixels)
  const margin = REACH * (usual.high - usual.low)

  const low = clamp(min ?? usual.low, usual.low - margin, usual.low)
  const span = clamp(max ?? usual.high, usual.high, usual.high + margin) - low

  // Bins that held unequal numbers of whole values would draw a comb.
  const isWhole = sample.every(Number.isInteger)
  const width = isWhole ? Math.ceil((span + 1) / MOST_BINS) : span / MOST_BINS
  const counts = new Array<number>(isWhole ? Math.ceil((span + 1) / width) : MOST_BINS).fill(0)

  for (const value of sample) {
    const bin = clamp(Math.floor((value - low) / width), 0, counts.length - 1)
    counts[bin] = (counts[bin] ?? 0) + 1
  }
  return { low, high: low + width * counts.length, counts, isWhole }
}
