export type Range = readonly [low: number, high: number]

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high)
}

/** The least and the greatest. There must be at least one value. */
export function rangeOf(values: readonly number[]): Range {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))]
}

/** As far as `reach` to either side, within `allowed`. It holds `middle`, even if that isn't allowed. */
export function rangeAround(middle: number, reach: number, [low, high]: Range): Range {
  return [
    Math.min(middle, Math.max(middle - reach, low)),
    Math.max(middle, Math.min(middle + reach, high)),
  ]
}

/** Of an even number of values, the greater of the two in the middle. */
export function medianOf(values: readonly number[]): number | undefined {
  return Float64Array.from(values).sort()[values.length >> 1]
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0
  for (let i = 0; i < a.length; i++) sum += (a[i] ?? 0) * (b[i] ?? 0)
  return sum
}
