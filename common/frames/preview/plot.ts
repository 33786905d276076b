import { type Scale, shareAlong } from '../axis.ts'
import { channelOf } from '../channels.ts'
import type { Frame, Geometry, Pixels } from '../frame.ts'
import { PIXEL_GEOMETRY, pixelSizeOf, pixelToStage } from '../geometry.ts'
import { statisticsOf } from '../statistics.ts'
import { formatNumber } from '../units.ts'
import { axisTitle, type DrawnAxis, drawAxes, rangeText } from './axes.ts'
import { type Box, type Canvas, type Drawing, ink } from './canvas.ts'

const WIDTH = 560
const HEIGHT = 300

/** Plots a frame of one row against position. */
export function drawPlot(frame: Frame): Drawing {
  const { name, pixels } = channelOf(frame)
  const geometry = frame.geometry ?? PIXEL_GEOMETRY
  const { min, max } = statisticsOf([pixels])
  const low = min ?? 0
  const high = max ?? 0
  const headroom = (high - low || Math.abs(high) || 1) / 20

  const { meaning, ...position } = positionAxis(frame.width, geometry)
  const value = { from: high + headroom, to: low - headroom, length: HEIGHT, title: '' }
  const { canvas, area } = drawAxes(position, value, 1)
  drawCurve(canvas, area, pixels, value)

  const start = pixelToStage(geometry, { x: 0, y: 0 })
  const end = pixelToStage(geometry, { x: frame.width - 1, y: 0 })
  const along = (axis: 'x' | 'y') => `${axis} ${rangeText(start[axis], end[axis])} ${geometry.unit}`
  const values =
    min === null ? 'has no finite values' : `from ${formatNumber(low)} to ${formatNumber(high)}`
  const caption =
    `A plot of ${frame.width} points along a line: ${along('x')}, ${along('y')}. ` +
    `Across is ${meaning}. Up is channel ${name}, ${values}.`
  return { canvas, caption }
}

/** A line along x or y is labelled with that coordinate, and any other with distance. */
function positionAxis(points: number, geometry: Geometry): DrawnAxis & { meaning: string } {
  const step = pixelSizeOf(geometry).x
  const axis = (['x', 'y'] as const).find(
    (candidate) => Math.abs(geometry.perColumn[candidate]) > step * (1 - 1e-9),
  )
  const at = (x: number) =>
    axis ? pixelToStage(geometry, { x, y: 0 })[axis] : (x - (points - 1) / 2) * step

  return {
    from: at(-0.5),
    to: at(points - 0.5),
    length: WIDTH,
    title: axisTitle(axis ?? 's', geometry.unit),
    meaning: axis ?? "s, the distance from the line's centre",
  }
}

/** Joins neighbouring points, so that a peak narrower than one column still shows. */
function drawCurve(canvas: Canvas, area: Box, pixels: Pixels, scale: Scale): void {
  const spacing = area.width / pixels.length
  const pieces = Math.ceil(spacing)
  const topOf = (value = Number.NaN) => area.top + shareAlong(scale, value) * area.height

  for (let i = 0; i < pixels.length; i++) {
    const start = topOf(pixels[i])
    if (!Number.isFinite(start)) continue

    const next = topOf(pixels[i + 1])
    const isJoined = Number.isFinite(next)
    const rise = isJoined ? (next - start) / pieces : 0
    for (let piece = 0; piece < (isJoined ? pieces : 1); piece++) {
      const left = area.left + (i + 0.5 + piece / pieces) * spacing - 1
      const top = start + piece * rise + Math.min(rise, 0) - 1
      ink(canvas, { left, top, width: 2, height: Math.abs(rise) + 2 })
    }
  }
}
