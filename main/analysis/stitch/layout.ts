/** Where tiles lie in a mosaic, whose pixels are those of the first tile continued. */
import type { DType, FrameShape, Geometry, Pixels, Point } from '../../../common/frames/frame.ts'
import { stageToPixel } from '../../../common/frames/geometry.ts'

/** `id` is its frame's. Its pixels are read only while they are needed. */
export type Tile = FrameShape & {
  readonly id: number
  readonly geometry: Geometry
  readonly dtype: DType
  readonly channels: readonly string[]
}

export type Tiles = readonly [Tile, ...Tile[]]

/** A tile, and the mosaic's pixel on which its own first pixel lies. */
export type Placed = Point & { readonly tile: Tile }

/** With one channel's values. */
export type Loaded = Placed & { readonly pixels: Pixels }

/** In the mosaic's pixels. `right` and `bottom` are just outside. */
export type Box = {
  readonly left: number
  readonly top: number
  readonly right: number
  readonly bottom: number
}

export type Overlap = { readonly a: number; readonly b: number; readonly box: Box }

/** Too little of an overlap to register, in pixels. */
export const NARROWEST_SEAM = 12

export function placeByGeometry(tiles: readonly Tile[], grid: Geometry): Placed[] {
  return tiles.map((tile) => ({ tile, ...stageToPixel(grid, tile.geometry.origin) }))
}

/** To the nearest whole pixel. */
export function boxOf({ x, y, tile }: Placed): Box {
  const [left, top] = [Math.round(x), Math.round(y)]
  return { left, top, right: left + tile.width, bottom: top + tile.height }
}

export function boxAround(boxes: readonly Box[]): Box {
  return boxes.reduce((all, box) => ({
    left: Math.min(all.left, box.left),
    top: Math.min(all.top, box.top),
    right: Math.max(all.right, box.right),
    bottom: Math.max(all.bottom, box.bottom),
  }))
}

export function intersects(one: Box, other: Box): boolean {
  const isAcross = one.left < other.right && other.left < one.right
  return isAcross && one.top < other.bottom && other.top < one.bottom
}

/** The pairs of tiles that share at least `least` pixels each way, by their indices. */
export function overlapsOf(placed: readonly Placed[], least: number): Overlap[] {
  const boxes = placed.map((each, index) => ({ index, ...boxOf(each) }))
  const above: typeof boxes = []
  const overlaps: Overlap[] = []

  for (const b of boxes.sort((one, other) => one.top - other.top)) {
    while (above[0] && above[0].bottom <= b.top) above.shift()

    for (const a of above) {
      const left = Math.max(a.left, b.left)
      const right = Math.min(a.right, b.right)
      const bottom = Math.min(a.bottom, b.bottom)
      if (right - left < least || bottom - b.top < least) continue
      overlaps.push({ a: a.index, b: b.index, box: { left, top: b.top, right, bottom } })
    }
    above.push(b)
  }
  return overlaps
}
