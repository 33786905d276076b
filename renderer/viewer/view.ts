/** Where a plane lies on the screen. Both have x to the right and y down. */
import type { Point } from '../../common/frames/frame.ts'
import type { Size } from '../ui/use-size.ts'

/** `centre` is in the plane's units, and `scale` is screen pixels for each of them. */
export type View = { readonly centre: Point; readonly scale: number }

/** (x, y) is the top left corner. */
export type Rectangle = Point & Size

export function fitView({ x, y, width, height }: Rectangle, room: Size): View {
  const centre = { x: x + width / 2, y: y + height / 2 }
  return { centre, scale: Math.min(room.width / width, room.height / height) }
}

export function toScreen({ centre, scale }: View, room: Size, point: Point): Point {
  return {
    x: room.width / 2 + (point.x - centre.x) * scale,
    y: room.height / 2 + (point.y - centre.y) * scale,
  }
}

export function fromScreen({ centre, scale }: View, room: Size, spot: Point): Point {
  return {
    x: centre.x + (spot.x - room.width / 2) / scale,
    y: centre.y + (spot.y - room.height / 2) / scale,
  }
}

/** Changes the scale, and keeps `anchor`, a point of the plane, where it is on the screen. */
export function zoomAbout({ centre, scale }: View, anchor: Point, toScale: number): View {
  const shrink = scale / toScale
  const x = anchor.x + (centre.x - anchor.x) * shrink
  const y = anchor.y + (centre.y - anchor.y) * shrink
  return { centre: { x, y }, scale: toScale }
}

/** Moves the plane by so many screen pixels. */
export function panBy({ centre, scale }: View, shift: Point): View {
  return { centre: { x: centre.x - shift.x / scale, y: centre.y - shift.y / scale }, scale }
}
