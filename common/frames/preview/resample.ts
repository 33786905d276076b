import type { Point } from '../frame.ts'
import { difference } from '../geometry.ts'
import type { Box, Canvas } from './canvas.ts'

type Source = { readonly width: number; readonly height: number; readonly grey: Uint8ClampedArray }
type Target = { readonly canvas: Canvas; readonly area: Box; readonly channel: number }

/** An affine map from a position in the area to the frame's pixel coordinates. */
type ToFrame = (column: number, row: number) => Point

/** Each pixel of the area takes the mean of the frame's pixels under it. Outside them it is white. */
export function resample(source: Source, toFrame: ToFrame, target: Target): void {
  const { canvas, area, channel } = target
  const { data, channels } = canvas
  const across = difference(toFrame(1, 0), toFrame(0, 0))
  const columnOffsets = sampleOffsets(across)
  const rowOffsets = sampleOffsets(difference(toFrame(0, 1), toFrame(0, 0)))
  const weight = 1 / (columnOffsets.length * rowOffsets.length)
  const sums = new Int32Array(area.width)

  for (let row = 0; row < area.height; row++) {
    sums.fill(0)
    for (const y of rowOffsets) {
      for (const x of columnOffsets) addLine(sums, source, toFrame(x, row + y), across)
    }

    let at = ((area.top + row) * canvas.width + area.left) * channels + channel
    for (let column = 0; column < sums.length; column++, at += channels) {
      data[at] = ((sums[column] ?? 0) * weight + 0.5) | 0
    }
  }
}

function addLine(sums: Int32Array, { width, height, grey }: Source, start: Point, step: Point) {
  let x = start.x + 0.5
  let y = start.y + 0.5

  for (let i = 0; i < sums.length; i++, x += step.x, y += step.y) {
    const isInside = x >= 0 && x < width && y >= 0 && y < height
    sums[i] = (sums[i] ?? 0) + (isInside ? (grey[(y | 0) * width + (x | 0)] ?? 0) : 255)
  }
}

/** Enough places within one step to meet each of the frame's pixels that it crosses. */
function sampleOffsets(step: Point): number[] {
  const count = Math.max(Math.ceil(Math.hypot(step.x, step.y) - 0.01), 1)
  return Array.from({ length: count }, (_, i) => (i + 0.5) / count)
}
