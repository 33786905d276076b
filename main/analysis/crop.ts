import { InputError } from '../../common/errors.ts'
import { channelOf } from '../../common/frames/channels.ts'
import {
  type Frame,
  type FrameShape,
  type Geometry,
  type Pixels,
  type Point,
  pixelArrays,
} from '../../common/frames/frame.ts'
import { PIXEL_GEOMETRY, pixelToStage, stageToPixel } from '../../common/frames/geometry.ts'
import { offThread } from '../../common/worker/off-thread.ts'
import type { Box } from './registration/plane.ts'

/** A rectangle about its centre, in the frame's stage unit, or in pixels if it has none. */
export type Crop = Point & { readonly width: number; readonly height: number }

export const cropOffThread = offThread(import.meta.url, cropFrame)

/** The stored values of every channel within a rectangle, at their place on the sample. */
export function cropFrame(frame: Frame, crop: Crop): Frame & { readonly geometry: Geometry } {
  const geometry = frame.geometry ?? PIXEL_GEOMETRY
  const { first, width, height } = pixelsWithin(frame, geometry, crop)

  const box = { left: first.x, top: first.y, width, height }
  const channels = frame.channels.map((channel) => {
    return { name: channel.name, pixels: pixelsIn({ ...frame, channels: [channel] }, box) }
  })

  const origin = pixelToStage(geometry, first)
  return { width, height, geometry: { ...geometry, origin }, dtype: frame.dtype, channels }
}

/** A copy of a box of the first channel. */
export function pixelsIn(frame: Frame, { left, top, width, height }: Box): Pixels {
  const source = channelOf(frame).pixels
  const pixels = new pixelArrays[frame.dtype](width * height)
  for (let row = 0; row < height; row++) {
    const start = (top + row) * frame.width + left
    pixels.set(source.subarray(start, start + width), row * width)
  }
  return pixels
}

/** The rows and columns that cover a crop. For a rotated frame they hold more than was asked. */
export function pixelsWithin(frame: FrameShape, geometry: Geometry, crop: Crop) {
  const corners = [-0.5, 0.5].flatMap((across) =>
    [-0.5, 0.5].map((down) =>
      stageToPixel(geometry, { x: crop.x + across * crop.width, y: crop.y + down * crop.height }),
    ),
  )

  function span(axis: keyof Point, length: number) {
    const places = corners.map((corner) => corner[axis])
    const first = Math.max(Math.ceil(Math.min(...places)), 0)
    return { first, count: Math.min(Math.ceil(Math.max(...places)), length) - first }
  }

  const [x, y] = [span('x', frame.width), span('y', frame.height)]
  if (x.count < 1 || y.count < 1) throw new InputError('The crop holds no pixel of the image.')
  return { first: { x: x.first, y: y.first }, width: x.count, height: y.count }
}
