import type { Frame, Line } from '../../../common/frames/frame.ts'
import { shapeOfLine } from '../../../common/frames/geometry.ts'
import { withoutOverloads } from '../../reading.ts'

/** Positions that are off an even spacing by more than this share of a step are interpolated. */
const UNEVEN = 0.01

/**
 * A table of positions and values, as two columns or two rows, as an evenly spaced line. Undefined
 * unless one of the two runs one way, as positions do.
 */
export function lineOfTable(table: Frame, asked: Line, unit: string): Frame | undefined {
  const [first, second] = columnsOf(withoutOverloads(table))
  if (!first || !second) return undefined

  const [positions, values] = isMonotonic(first) ? [first, second] : [second, first]
  if (!isMonotonic(positions)) return undefined

  // Positions are taken to be distances along the line, unless they are the stage's own x or y.
  const along = distancesAlong(positions, asked)
  const points = along.map((at, index) => ({ at, value: values[index] ?? Number.NaN }))
  points.sort((a, b) => a.at - b.at)

  const [start, end] = [points[0]?.at ?? 0, points.at(-1)?.at ?? 0]
  const step = (end - start) / (points.length - 1)
  const pixels = Float64Array.from(points, (_, index) =>
    valueAt(points, start + index * step, step),
  )

  const middle = (start + end) / 2
  const { x, y } = directionOf(asked)
  const centre = { x: asked.x + middle * x, y: asked.y + middle * y }
  const shape = shapeOfLine({ ...asked, ...centre, length: points.length * step, step }, unit)
  return { ...shape, dtype: 'float64', channels: [{ name: table.channels[0]?.name ?? '', pixels }] }
}

function columnsOf({ width, height, channels }: Frame): number[][] {
  const all = Array.from(channels[0]?.pixels ?? [])
  if (width === 2) return [0, 1].map((column) => all.filter((_, index) => index % 2 === column))
  return height === 2 ? [all.slice(0, width), all.slice(width)] : []
}

/** A coarse encoder may give one position twice. */
function isMonotonic(values: readonly number[]): boolean {
  const steps = values.slice(1).map((value, index) => value - (values[index] ?? value))
  const isOneWay = steps.every((step) => step >= 0) || steps.every((step) => step <= 0)
  return isOneWay && 2 * steps.filter(Boolean).length > steps.length
}

function directionOf({ angle }: Line) {
  const radians = (angle * Math.PI) / 180
  return { x: Math.cos(radians), y: Math.sin(radians) }
}

/** From the line's centre. A server may count from there, from the start, or from the stage's origin. */
function distancesAlong(positions: readonly number[], asked: Line): number[] {
  const [first = 0, last = 0] = [positions[0], positions.at(-1)]
  const middle = (first + last) / 2
  const direction = directionOf(asked)
  const axis = Math.abs(direction.x) >= Math.abs(direction.y) ? 'x' : 'y'

  const readings = [
    { origin: asked[axis], scale: direction[axis] },
    { origin: 0, scale: 1 },
    { origin: asked.length / 2, scale: 1 },
  ]
  const missOf = ({ origin }: { origin: number }) => Math.abs(middle - origin)
  const [fitting] = readings
    .filter((each) => missOf(each) <= asked.length / 4)
    .sort((a, b) => missOf(a) - missOf(b))
  const { origin, scale } = fitting ?? { origin: middle, scale: 1 }

  const span = Math.abs((last - first) / scale)
  if (span > asked.length / 3 && span < asked.length * 3) {
    return positions.map((position) => (position - origin) / scale)
  }
  throw new Error(
    `The line's positions span ${span}, but ${asked.length} was asked for. ` +
      "They must be in the imager's unit.",
  )
}

function valueAt(points: readonly { at: number; value: number }[], at: number, step: number) {
  const index = points.findIndex((point) => point.at >= at - UNEVEN * step)
  const [before, after] = [points[index - 1], points[index]]
  if (!after) return Number.NaN
  if (!before || after.at - at <= UNEVEN * step) return after.value

  const share = (at - before.at) / (after.at - before.at)
  return before.value + share * (after.value - before.value)
}
