/** More than any plot has columns of pixels. */
const MOST_STRETCHES = 2048

/**
 * The indices of the points that draw as all of them would: both ends, and of each stretch its
 * lowest, its highest and a gap if it has one. A short curve keeps every point.
 */
export function thinned(length: number, valueAt: (index: number) => number): number[] {
  // A power of two, so that a curve doesn't shimmer as it grows.
  const size = 2 ** Math.max(Math.ceil(Math.log2(length / MOST_STRETCHES)), 0)
  if (size <= 2) return Array.from({ length }, (_, index) => index)

  const kept = new Set([0, length - 1])
  for (let start = 0; start < length; start += size) {
    for (const index of extremesOf(start, Math.min(start + size, length), valueAt)) kept.add(index)
  }
  return [...kept].sort((a, b) => a - b)
}

function extremesOf(start: number, end: number, valueAt: (index: number) => number): number[] {
  let lowest = { index: -1, value: Infinity }
  let highest = { index: -1, value: -Infinity }
  let gap = -1

  for (let index = start; index < end; index++) {
    const value = valueAt(index)
    if (value < lowest.value) lowest = { index, value }
    if (value > highest.value) highest = { index, value }
    if (Number.isNaN(value)) gap = index
  }
  return [lowest.index, highest.index, gap].filter((index) => index >= 0)
}
