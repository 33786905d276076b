import type { Pixels } from './frame.ts'

/** So many frames are projected for one request. */
export const MOST_PROJECTED = 16

/** Raises each value of `highest` to that of `plane`, of the same size. NaN is lower than any. */
export function raiseTo(highest: Pixels, plane: Pixels): void {
  for (let i = 0; i < highest.length; i++) {
    const value = plane[i] ?? 0
    const held = highest[i] ?? 0
    if (value > held || Number.isNaN(held)) highest[i] = value
  }
}
