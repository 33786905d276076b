/** How an imager is to take an area. */
import type { Field, Point } from '../../common/frames/frame.ts'
import { withoutNoise } from '../../common/frames/units.ts'
import { type Area, centreOf, sizeOf } from './area.ts'

type FieldSize = Omit<Field, 'x' | 'y'>

/** A scanner's field: whole pixels, as many along the longer side as its usual field has. */
export function fieldFor(area: Area, usual: FieldSize): Field {
  const { width, height } = sizeOf(area)
  const pixels = Math.max(usual.width, usual.height) / usual.step
  const step = Number((Math.max(width, height) / pixels).toPrecision(2))

  // Rounding down keeps an area that touches the limits inside them.
  const whole = (length: number) => {
    return withoutNoise(Math.max(Math.floor(length / step + 1e-9), 1) * step, length)
  }
  return { ...centreOf(area), width: whole(width), height: whole(height), step }
}

/** Whether one picture of a camera shows all of an area. `outline` is its field about (0, 0). */
export function fitsInOne(area: Area, outline: readonly Point[]): boolean {
  const { width, height } = sizeOf(area)
  const [first, second, , last] = outline
  if (!first || !second || !last) return false

  return [second, last].every((corner) => {
    const side = { x: corner.x - first.x, y: corner.y - first.y }
    const needed = width * Math.abs(side.x) + height * Math.abs(side.y)
    return needed <= (side.x ** 2 + side.y ** 2) * (1 + 1e-9)
  })
}
