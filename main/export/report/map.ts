import { interpolateViridis } from 'd3-scale-chromatic'
import type { Point } from '../../../common/frames/frame.ts'
import { clamp } from '../../../common/numbers.ts'
import { type Content, markup } from '../formats/markup.ts'
import { axesOf, type Column, numberAt, type Series } from '../series.ts'
import { AREA, type Axis, drawPlot, place, type Span, ticksOn, widened } from './axes.ts'
import { axisTitle } from './wording.ts'

type Spot = Point & { readonly value: number }
type Plane<Each> = { readonly x: Each; readonly y: Each }

/** Along each axis. Where points share a cell, the highest is drawn. */
export const MOST_CELLS = 64

export const RIGHT = AREA.right - 66
const KEY_STEPS = 40

/** A value over two positions: a scan's grid as cells, and any other places as dots. */
export function drawMap(series: Series, shown: Column, hits: Series | undefined): Content {
  const columns = planeOf(series)
  const grid = gridOf(series, columns)
  const axes = axesFor(grid ? mapPlane(grid, withHalfCells) : spansOf(columns, hits), columns)
  const scale = widened(shown, 0)

  const cells = grid ? mapPlane(grid, ({ cells }) => cells) : { x: MOST_CELLS, y: MOST_CELLS }
  const marks = highestByCell(spotsOf(series, shown), axes, cells).map(({ cell, spot }) => {
    const fill = interpolateViridis((spot.value - scale.low) / (scale.high - scale.low))
    return grid
      ? rectangle(cell, cells, axes, fill)
      : circle(spot, axes, markup`r="6" class="spot" fill="${fill}"`)
  })

  const found = hits ? highestByCell(spotsOf(hits, shown), axes, cells) : []
  const rings = found.map(({ spot }) => circle(spot, axes, markup`r="10" class="hit"`))
  return drawPlot(axes.x, axes.y, [marks, rings, colourKey(scale)])
}

/** A scan lists its slowest axis first. Across is the fastest, unless their names say otherwise. */
function planeOf(series: Series): Plane<Column> {
  const [slow, fast] = axesOf(series) as [Column, Column]
  const isTurned = /(^|\.)x$/.test(slow.name) || /(^|\.)y$/.test(fast.name)
  return isTurned ? { x: slow, y: fast } : { x: fast, y: slow }
}

type GridAxis = Span & { readonly points: number; readonly cells: number }

/** The grid that the run set out to cover, which an unfinished one has not filled, if it is even. */
function gridOf(series: Series, columns: Plane<Column>): Plane<GridAxis> | undefined {
  const { x, y } = mapPlane(columns, ({ name }) => {
    return series.run.presentation.grid?.find(({ parameter }) => parameter === name)
  })
  if (!x || !y || x.values || y.values) return undefined

  const [first] = series.read()
  return mapPlane({ x, y }, ({ from, to, points, relative }, axis) => {
    const cells = Math.min(points, MOST_CELLS)
    const origin = relative && first ? numberAt(first, columns[axis]) - from : 0
    return { low: origin + Math.min(from, to), high: origin + Math.max(from, to), points, cells }
  })
}

function withHalfCells(axis: GridAxis): Span {
  return widened(axis, 0.5 / Math.max(axis.points - 1, 1))
}

function spansOf(columns: Plane<Column>, hits: Series | undefined): Plane<Span> {
  const others = hits ? planeOf(hits) : columns
  const span = (a: Span, b: Span) => {
    return widened({ low: Math.min(a.low, b.low), high: Math.max(a.high, b.high) }, 0.08)
  }
  return { x: span(columns.x, others.x), y: span(columns.y, others.y) }
}

/** A map of the stage lies the same way up as an image. */
function axesFor(spans: Plane<Span>, columns: Plane<Column>): Plane<Axis> {
  const isStage = /(^|\.)y$/.test(columns.y.name)
  const [from, to] = isStage ? [AREA.top, AREA.bottom] : [AREA.bottom, AREA.top]
  return {
    x: { ...spans.x, title: axisTitle(columns.x), from: AREA.left, to: RIGHT },
    y: { ...spans.y, title: axisTitle(columns.y), from, to },
  }
}

function* spotsOf(series: Series, shown: Column): Generator<Spot> {
  const columns = planeOf(series)
  for (const point of series.read()) {
    const { x, y } = mapPlane(columns, (column) => numberAt(point, column))
    const value = numberAt(point, shown)
    if (point.mark === null && Number.isFinite(x + y + value)) yield { x, y, value }
  }
}

function highestByCell(spots: Iterable<Spot>, axes: Plane<Axis>, cells: Point) {
  const highest = new Map<string, { cell: Point; spot: Spot }>()

  for (const spot of spots) {
    const cell = mapPlane(axes, ({ low, high }, axis) => {
      const index = Math.floor(((spot[axis] - low) / (high - low)) * cells[axis])
      return clamp(index, 0, cells[axis] - 1)
    })
    const key = `${cell.x} ${cell.y}`
    if (spot.value >= (highest.get(key)?.spot.value ?? -Infinity)) highest.set(key, { cell, spot })
  }
  return [...highest.values()].sort((a, b) => a.spot.value - b.spot.value)
}

function rectangle(cell: Point, cells: Point, axes: Plane<Axis>, fill: string): Content {
  const edge = (axis: 'x' | 'y', side: number) => {
    return place({ ...axes[axis], low: 0, high: cells[axis] }, cell[axis] + side)
  }
  return markup`<path class="cell" fill="${fill}" d="M${edge('x', 0)} ${edge('y', 0)}H${edge('x', 1)}V${edge('y', 1)}H${edge('x', 0)}z"/>`
}

function circle({ x, y }: Point, axes: Plane<Axis>, look: Content): Content {
  return markup`<circle cx="${place(axes.x, x)}" cy="${place(axes.y, y)}" ${look}/>`
}

export function colourKey(scale: Span): Content {
  const axis = { ...scale, title: '', from: AREA.bottom, to: AREA.top }
  const height = (AREA.bottom - AREA.top) / KEY_STEPS

  const steps = Array.from({ length: KEY_STEPS }, (_, step) => {
    const fill = interpolateViridis(1 - (step + 0.5) / KEY_STEPS)
    return markup`<rect class="cell" x="${RIGHT + 10}" y="${AREA.top + step * height}" width="10" height="${height}" fill="${fill}"/>`
  })
  const labels = ticksOn(axis, 4).map(({ at, label }) => {
    return markup`<text class="start" x="${RIGHT + 25}" y="${at + 4}">${label}</text>`
  })
  return [steps, labels]
}

function mapPlane<From, To>(
  plane: Plane<From>,
  to: (each: From, axis: 'x' | 'y') => To,
): Plane<To> {
  return { x: to(plane.x, 'x'), y: to(plane.y, 'y') }
}
