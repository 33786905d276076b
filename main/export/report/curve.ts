import type { Point } from '../../../common/frames/frame.ts'
import { rangeOf } from '../../../common/numbers.ts'
import { type Content, markup } from '../formats/markup.ts'
import { type Column, numberAt, quantityAt, type Series } from '../series.ts'
import { AREA, type Axis, drawPlot, place, widened } from './axes.ts'
import { axisTitle } from './wording.ts'

/** More would run together. */
const MOST_DOTS = 120

/** A value against a position, or with none against the order of measuring. */
export function drawCurve(
  series: Series,
  shown: Column,
  along: Column | undefined,
  fit: readonly Point[] = [],
): Content {
  const title = along ? axisTitle(along) : 'point'
  const span = widened(along ?? { low: 1, high: series.points })
  const x = { ...span, title, from: AREA.left, to: AREA.right }
  const bars = shown.hasErrors && series.points <= MOST_DOTS ? barsOf(series, shown, along) : []
  const [low, high] = rangeOf([
    shown.low,
    shown.high,
    ...bars.flatMap(({ ends }) => ends),
    ...fit.map(({ y }) => y),
  ])
  const y = { ...widened({ low, high }), title: axisTitle(shown), from: AREA.bottom, to: AREA.top }

  const fitted = fit.map((point) => `${place(x, point.x)},${place(y, point.y)}`).join(' ')
  return drawPlot(x, y, [
    lineThrough(pointsOf(series, shown, along), x, y),
    bars.map(({ at, ends: [from, to] }) => {
      return markup`<path class="curve" d="M${place(x, at)} ${place(y, from)}V${place(y, to)}"/>`
    }),
    fitted && markup`<polyline class="curve fit" points="${fitted}"/>`,
  ])
}

function barsOf(series: Series, shown: Column, along: Column | undefined) {
  return [...series.read()].flatMap((point, index) => {
    const [value, error] = [numberAt(point, shown), quantityAt(point, shown)?.error]
    if (point.mark !== null || error === undefined) return []
    return {
      at: along ? numberAt(point, along) : index + 1,
      ends: [value - error, value + error] as const,
    }
  })
}

export function drawLine(measured: Iterable<Point>, x: Axis, y: Axis): Content {
  return drawPlot(x, y, lineThrough(measured, x, y))
}

/** In no more than `columns` columns, and never finer than the drawing's own. */
export function lineThrough(
  measured: Iterable<Point>,
  x: Axis,
  y: Axis,
  columns = Infinity,
): Content {
  const points = thinned(measured, x, y, Math.max((x.to - x.from) / columns, 1))
  const dots = points.length > Math.min(MOST_DOTS, columns / 2) ? [] : points
  return [
    markup`<polyline class="curve" points="${points.map(({ x, y }) => `${x},${y}`).join(' ')}"/>`,
    dots.map(({ x, y }) => markup`<circle class="dot" cx="${x}" cy="${y}" r="2.5"/>`),
  ]
}

function* pointsOf(series: Series, shown: Column, along: Column | undefined): Generator<Point> {
  let order = 0
  for (const point of series.read()) {
    order++
    const [x, y] = [along ? numberAt(point, along) : order, numberAt(point, shown)]
    if (point.mark === null && Number.isFinite(x + y)) yield { x, y }
  }
}

/** Keeps the highest and the lowest in each column of the drawing, so that no peak is lost. */
function thinned(points: Iterable<Point>, x: Axis, y: Axis, columnWidth: number): Point[] {
  const columns = new Map<number, readonly [Point, Point]>()

  for (const point of points) {
    const drawn = { x: place(x, point.x), y: place(y, point.y) }
    const column = Math.round(drawn.x / columnWidth)
    const [top, bottom] = columns.get(column) ?? [drawn, drawn]
    const extremes = [drawn.y < top.y ? drawn : top, drawn.y > bottom.y ? drawn : bottom] as const
    columns.set(column, extremes)
  }
  return [...new Set([...columns.values()].flat())].sort((a, b) => a.x - b.x)
}
