/**
 * Where a frame lies in the viewer. Its plane is one unit wide and has the frame's true shape, so
 * that one view serves two frames of different sizes.
 */

import type { Axis } from '../../common/frames/axis.ts'
import type { FrameShape, Point } from '../../common/frames/frame.ts'
import type { Patch } from '../../common/frames/thin.ts'
import { clamp } from '../../common/numbers.ts'
import type { Range } from '../../instruments/contract.ts'
import type { Size } from '../ui/use-size.ts'
import { axesOf } from './frame-axes.ts'
import { fitView, fromScreen, type Rectangle, toScreen, type View } from './view.ts'

export type Placement = ReturnType<typeof place>

/** The part of a frame that is in view, in shares of it, and the screen's pixels along that. */
export type Sight = Readonly<Record<'left' | 'right' | 'top' | 'bottom' | 'side', number>>

/** The widest that one pixel is drawn, in screen pixels. */
const LARGEST_PIXEL = 128

/** No more than about this many pixels a side are painted, so that painting never delays Stop. */
const LONGEST_PAINTED_SIDE = 2048

/** What is painted begins and ends on multiples of this, so that most pans repaint nothing. */
const TILE = 256

export function place(frame: FrameShape, wanted: View | null, room: Size) {
  const { x, y, aspect } = axesOf(frame)
  const fitted = fitView({ x: 0, y: 0, width: 1, height: 1 / aspect }, room)
  const { centre, scale } = wanted ?? fitted

  // The middle of the room stays on the frame, so that it can't be lost.
  const view = { scale, centre: { x: clamp(centre.x, 0, 1), y: clamp(centre.y, 0, 1 / aspect) } }
  const whole = { ...toScreen(view, room, { x: 0, y: 0 }), width: scale, height: scale / aspect }
  const visible = within(whole, room)

  const across = sharesOf(visible, whole, 'x', 'width')
  const down = sharesOf(visible, whole, 'y', 'height')
  const scales: Range = [
    Math.min(fitted.scale, frame.width) / 2,
    Math.max(fitted.scale, frame.width * LARGEST_PIXEL),
  ]

  return {
    view,
    scales,
    /** On the screen: all of the frame, and the part of it that is in the room. */
    whole,
    visible,
    axes: { x: partOf(x, across), y: partOf(y, down) },
    patch: patchOf(frame, across, down),
    pointAt: (spot: Point) => fromScreen(view, room, spot),

    /** A point of the plane in pixel coordinates, which count from the first pixel's centre. */
    pixelAt: (point: Point): Point => ({
      x: point.x * frame.width - 0.5,
      y: point.y * aspect * frame.height - 0.5,
    }),

    spotOf: (pixel: Point): Point => ({
      x: whole.x + ((pixel.x + 0.5) / frame.width) * whole.width,
      y: whole.y + ((pixel.y + 0.5) / frame.height) * whole.height,
    }),
  }
}

export function sightOf({ visible, whole }: Placement, pixelRatio: number): Sight {
  const [[left, right], [top, bottom]] = [
    sharesOf(visible, whole, 'x', 'width'),
    sharesOf(visible, whole, 'y', 'height'),
  ]
  const side = Math.max(Math.round(Math.max(visible.width, visible.height) * pixelRatio), 1)
  return { left, right: Math.min(right, 1), top, bottom: Math.min(bottom, 1), side }
}

function within({ x, y, width, height }: Rectangle, room: Size): Rectangle {
  const [left, top] = [Math.max(x, 0), Math.max(y, 0)]
  const [right, bottom] = [Math.min(x + width, room.width), Math.min(y + height, room.height)]
  return { x: left, y: top, width: right - left, height: bottom - top }
}

function sharesOf(part: Rectangle, whole: Rectangle, axis: keyof Point, side: keyof Size): Range {
  const start = part[axis] - whole[axis]
  return [start / whole[side], (start + part[side]) / whole[side]]
}

function partOf({ title, from, to }: Axis, [start, end]: Range): Axis {
  return { title, from: from + start * (to - from), to: from + end * (to - from) }
}

function patchOf(frame: FrameShape, across: Range, down: Range): Patch {
  const shareOf = ([start, end]: Range) => end - start
  const longest = Math.max(shareOf(across) * frame.width, shareOf(down) * frame.height)
  const stride = Math.ceil(Math.round(longest) / LONGEST_PAINTED_SIDE) || 1
  const tile = TILE * stride

  function span([start, end]: Range, length: number): Range {
    const first = Math.floor((start * length) / tile) * tile
    return [first, Math.min(Math.ceil((end * length) / tile) * tile, length) - first]
  }

  const [[x, width], [y, height]] = [span(across, frame.width), span(down, frame.height)]
  return { x, y, width, height, stride }
}
