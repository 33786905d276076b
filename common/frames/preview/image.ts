import { sharedContrast, toGrey } from '../contrast.ts'
import type { Frame, Geometry } from '../frame.ts'
import { PIXEL_GEOMETRY, pixelSizeOf, pixelToStage, stageToPixel } from '../geometry.ts'
import { formatNumber } from '../units.ts'
import { axisTitle, type DrawnAxis, drawAxes, rangeText } from './axes.ts'
import type { Drawing } from './canvas.ts'
import { resample } from './resample.ts'

const LONGEST_SIDE = 672
const LEGIBLE_SIDE = 512
const SHORTEST_SIDE = 48

/**
 * Draws one channel in grey, or three in colour. The frame is laid out as it lies on the stage,
 * so that the ticks hold everywhere in the picture even if the camera is rotated or flipped.
 */
export function drawImage(
  frame: Frame,
  contrast = sharedContrast(frame.channels.map(({ pixels }) => pixels)),
): Drawing {
  const geometry = frame.geometry ?? PIXEL_GEOMETRY
  const { x, y } = axesAround(frame, geometry)
  const { canvas, area } = drawAxes(x, y, frame.channels.length === 3 ? 3 : 1)

  const toFrame = (column: number, row: number) =>
    stageToPixel(geometry, {
      x: x.from + (column / x.length) * (x.to - x.from),
      y: y.from + (row / y.length) * (y.to - y.from),
    })
  for (const [channel, { pixels }] of frame.channels.entries()) {
    const source = { width: frame.width, height: frame.height, grey: toGrey(pixels, contrast) }
    resample(source, toFrame, { canvas, area, channel })
  }

  const shown = frame.channels.length === 3 ? 'RGB' : `Channel ${frame.channels[0]?.name}`
  const caption =
    `${frame.width} x ${frame.height} pixels. ` +
    `x runs from ${rangeText(x.from, x.to)} ${geometry.unit}, left to right; ` +
    `y from ${rangeText(y.from, y.to)} ${geometry.unit}, top to bottom. ` +
    `${shown}: black is ${formatNumber(contrast.low)}, white is ${formatNumber(contrast.high)}.`
  return { canvas, caption }
}

function axesAround({ width, height }: Frame, geometry: Geometry): { x: DrawnAxis; y: DrawnAxis } {
  const corners = [-0.5, width - 0.5].flatMap((x) =>
    [-0.5, height - 0.5].map((y) => pixelToStage(geometry, { x, y })),
  )
  const low = (axis: 'x' | 'y') => Math.min(...corners.map((corner) => corner[axis]))
  const high = (axis: 'x' | 'y') => Math.max(...corners.map((corner) => corner[axis]))

  const pixel = Math.min(pixelSizeOf(geometry).x, pixelSizeOf(geometry).y)
  const extent = (axis: 'x' | 'y') => Math.round((high(axis) - low(axis)) / pixel)
  const zoom = zoomFor(Math.max(extent('x'), extent('y')))

  const axisOf = (axis: 'x' | 'y') => ({
    from: low(axis),
    to: high(axis),
    length: Math.max(Math.round(extent(axis) * zoom), SHORTEST_SIDE),
    title: axisTitle(axis, geometry.unit),
  })
  return { x: axisOf('x'), y: axisOf('y') }
}

/** Enlarging by a whole number keeps all pixels the same size. */
function zoomFor(side: number): number {
  if (side > LONGEST_SIDE) return LONGEST_SIDE / side
  return Math.min(Math.ceil(LEGIBLE_SIDE / side), Math.floor(LONGEST_SIDE / side))
}
