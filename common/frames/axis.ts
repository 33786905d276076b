/** Scales, ticks and their labels, for a model's pictures, the console and the report alike. */

/** `from` is the value at the edge where offsets begin, and `to` at the other. Either may be larger. */
export type Scale = { readonly from: number; readonly to: number }

/** On a screen or a picture, `from` is at the left or the top. */
export type Axis = Scale & { readonly title: string }

export type Tick = { readonly offset: number; readonly label: string }

export const PIXELS_PER_TICK = 80

/** How far along a value lies: 0 at `from`, and 1 at `to`. */
export function shareAlong({ from, to }: Scale, value: number): number {
  return (value - from) / (to - from)
}

/** The ticks of a scale that is drawn `length` pixels long. */
export function ticksOf(
  scale: Scale,
  length: number,
  about = Math.max(length / PIXELS_PER_TICK, 3),
): Tick[] {
  const values = niceTicks(scale.from, scale.to, about)
  const [first = 0, second] = values
  const step = second === undefined ? (scale.to - scale.from) / 10 : second - first

  return values.map((value) => ({
    offset: shareAlong(scale, value) * length,
    label: tickLabel(value, step),
  }))
}

/** About `about` rising multiples of 1, 2 or 5 times a power of ten, between the two ends. */
export function niceTicks(low: number, high: number, about: number): number[] {
  if (low > high) return niceTicks(high, low, about)
  if (!Number.isFinite(high - low)) return []
  if (low === high) return [low]

  const step = niceStep((high - low) / Math.max(about, 1))
  const slack = 1e-9
  const first = Math.ceil(low / step - slack)
  const count = Math.floor(high / step + slack) - first + 1

  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(15)))
}

/** A tick's value, with as many digits as tell it from a neighbour `step` away. */
export function tickLabel(value: number, step: number): string {
  const spacing = Math.abs(step) || Math.abs(value) || 1
  // A step found by subtracting two ticks may fall just short of its power of ten.
  const power = Math.floor(Math.log10(spacing) + 1e-3)
  const rounded = Math.round(value / 10 ** power) * 10 ** power

  if (rounded === 0) return '0'
  if (power >= -6 && power < 6) return rounded.toFixed(Math.max(0, -power))
  return Number(rounded.toPrecision(15)).toExponential().replace('e+', 'e')
}

function niceStep(rough: number): number {
  const decade = 10 ** Math.floor(Math.log10(rough))
  const multiple = rough / decade

  if (multiple < Math.SQRT2) return decade
  if (multiple < Math.sqrt(10)) return 2 * decade
  if (multiple < Math.sqrt(50)) return 5 * decade
  return 10 * decade
}
