import { niceTicks, tickLabel } from '../../common/frames/ticks.ts'

/** `from` is the value at the left or the top edge. */
export type Axis = { readonly title: string; readonly from: number; readonly to: number }

export type Tick = { readonly offset: number; readonly label: string }

const PIXELS_PER_TICK = 80

/** The ticks of an axis that is `length` pixels long. */
export function ticksOf({ from, to }: Axis, length: number): Tick[] {
  const values = niceTicks(from, to, Math.max(length / PIXELS_PER_TICK, 3))
  const [first = 0, second = first] = values

  return values.map((value) => ({
    offset: ((value - from) / (to - from)) * length,
    label: tickLabel(value, second - first),
  }))
}
