/** A scan's measurements as a map. */
import { clamp } from '../../common/numbers.ts'
import type { GridAxis } from '../../common/presentation-schema.ts'
import type { Series } from './series.ts'

export type Grid = {
  /** Both are evenly spaced. */
  readonly x: GridAxis
  readonly y: GridAxis
  /** Row by row from the low end of each axis, with NaN where nothing has been measured. */
  readonly values: Float64Array
}

/** An uneven axis is drawn as so many even strips, each in the colour of the nearest place. */
const STRIPS = 768

/** An axis's distinct places in rising order, and how it is drawn. */
type Scale = {
  readonly parameter: string
  readonly cells: number
  /** A position is a readback, so it lies near its place and seldom on it. */
  cellOf(position: number): number
  readonly drawn: GridAxis
}

/** A value over a scan's two fastest axes. Of a third, the slice in hand is shown. */
export function gridOf(points: Series, name: string, axes: readonly GridAxis[]): Grid | undefined {
  const latest = points.length - 1
  if (axes.length < 2 || latest < 0) return undefined

  const scales = axes.map((axis) => scaleOf(placed(axis, points))).toReversed()
  const [fast, slow, held] = scales as [Scale, Scale, Scale?]

  // A map of the stage lies the same way up as an image.
  const isTurned = fast.parameter.endsWith('.y') || slow.parameter.endsWith('.x')
  const [x, y] = isTurned ? [slow, fast] : [fast, slow]

  const cells = new Float64Array(x.cells * y.cells).fill(Number.NaN)
  const cellAt = (index: number, axis: Scale) => axis.cellOf(points.placeAt(index, axis.parameter))

  for (let index = 0; index <= latest; index++) {
    if (held && cellAt(index, held) !== cellAt(latest, held)) continue
    cells[cellAt(index, y) * x.cells + cellAt(index, x)] = points.valueAt(index, name)
  }
  return { x: x.drawn, y: y.drawn, values: spread(cells, x, y) }
}

/** A relative axis is where its first point puts it. */
export function placed(axis: GridAxis, points: Series): GridAxis {
  if (!axis.relative) return axis

  const { parameter, from, to, values } = axis
  const origin = points.placeAt(0, parameter) - (values?.[0] ?? from)
  const shifted = values && { values: values.map((value) => origin + value) }
  return { parameter, points: axis.points, from: origin + from, to: origin + to, ...shifted }
}

function scaleOf(axis: GridAxis): Scale {
  const { parameter, from, to, points, values } = axis
  const places = [...new Set(values)].sort((a, b) => a - b)
  const [first = from, second] = places
  const [last = to, lastButOne] = places.toReversed()

  if (second === undefined || lastButOne === undefined) {
    const cellOf = (position: number) => {
      const share = (position - Math.min(from, to)) / Math.abs(to - from) || 0
      return Math.round(clamp(share, 0, 1) * (points - 1))
    }
    return { parameter, cells: points, cellOf, drawn: axis }
  }

  const [low, high] = [first - (second - first) / 2, last + (last - lastButOne) / 2]
  const half = (high - low) / STRIPS / 2
  const drawn = { parameter, from: low + half, to: high - half, points: STRIPS }
  return { parameter, cells: places.length, cellOf: (at) => nearestIn(places, at), drawn }
}

function nearestIn(rising: readonly number[], position: number): number {
  let [low, high] = [0, rising.length - 1]
  while (low < high) {
    const middle = (low + high) >> 1
    if (2 * position > Number(rising[middle]) + Number(rising[middle + 1])) low = middle + 1
    else high = middle
  }
  return low
}

function spread(cells: Float64Array, x: Scale, y: Scale): Float64Array {
  const [columns, rows] = [stripsOf(x), stripsOf(y)]
  const values = new Float64Array(columns.length * rows.length)

  for (const [row, down] of rows.entries()) {
    const line = columns.map((across) => Number(cells[down * x.cells + across]))
    values.set(line, row * columns.length)
  }
  return values
}

/** The cell that each strip shows. */
function stripsOf({ drawn: { from, to, points }, cellOf }: Scale): number[] {
  const step = Math.abs(to - from) / (points - 1) || 0
  return Array.from({ length: points }, (_, index) => cellOf(Math.min(from, to) + index * step))
}
