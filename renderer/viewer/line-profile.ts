import type { FrameShape, Pixels, Point } from '../../common/frames/frame.ts'
import { pixelToStage } from '../../common/frames/geometry.ts'
import type { Patch } from '../../common/frames/thin.ts'
import { clamp } from '../../common/numbers.ts'
import { indexOf } from './layers.ts'

/** Between two pixels' centres. */
export type Segment = { readonly from: Point; readonly to: Point }

export function nearestPixel({ width, height }: FrameShape, { x, y }: Point): Point {
  return { x: clamp(Math.round(x), 0, width - 1), y: clamp(Math.round(y), 0, height - 1) }
}

/** In stage units, or in pixels if the frame has no scale. */
export function lengthOf({ geometry }: FrameShape, { from, to }: Segment): number {
  const start = geometry ? pixelToStage(geometry, from) : from
  const end = geometry ? pixelToStage(geometry, to) : to
  return Math.hypot(end.x - start.x, end.y - start.y)
}

/** The stored value of each pixel that a line steps through, against distance along it. */
export function profileOf(frame: FrameShape, pixels: Pixels, line: Segment, patch?: Patch) {
  const { from, to } = line
  const steps = Math.max(Math.abs(to.x - from.x), Math.abs(to.y - from.y))
  const length = lengthOf(frame, line)

  return Array.from({ length: steps + 1 }, (_, step) => {
    const share = step / (steps || 1)
    const column = Math.round(from.x + share * (to.x - from.x))
    const row = Math.round(from.y + share * (to.y - from.y))
    const value = pixels[indexOf({ frame, patch }, { x: column, y: row }) ?? -1] ?? Number.NaN
    return { x: share * length, y: Number.isFinite(value) ? value : null }
  })
}
