import type { Point } from '../../../common/frames/frame.ts'
import { type Content, markup } from '../formats/markup.ts'
import { type Column, numberAt, type Series } from '../series.ts'
import { AREA, type Axis, drawPlot, place, widened } from './axes.ts'
import { axisTitle } from './wording.ts'

/** More would run together. */
const MOST_DOTS = 120

/** A value against a position, or with none against the order of measuring. */
export function drawCurve(series: Series, shown: Column, along: Column | undefined): Content {
  const title = along ? axisTitle(along) : 'point'
  const span = widened(along ?? { low: 1, high: series.points })
  const x = { ...span, title, from: AREA.left, to: AREA.right }
  const y = { ...widened(shown), title: axisTitle(shown), from: AREA.bottom, to: AREA.top }

  return drawLine(pointsOf(series, shown, along), x, y)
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
