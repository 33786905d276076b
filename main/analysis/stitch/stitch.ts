/** Joins the frames of one imager into one, with all their channels at their own depth. */
import { InputError } from '../../../common/errors.ts'
import type { Frame, FrameShape, Pixels, Point } from '../../../common/frames/frame.ts'
import { pixelToStage } from '../../../common/frames/geometry.ts'
import { blankPixels, type Pyramid, paste } from '../../../common/frames/pyramid.ts'
import { lanesFor, type ReadTile } from './lanes.ts'
import { boxAround, boxOf, type Placed, placeByGeometry, type Tile, type Tiles } from './layout.ts'
import { type Canvas, paint } from './paint.ts'
import { type Shading, shadingOf } from './shading.ts'

/** A larger one is kept as a pyramid. */
const MOST_PLAIN_PIXELS = 4096 * 4096

/** A pyramid of more would have too many pieces to record in one go. */
const MOST_PIXELS = 2 ** 34

/** Where each tile lies on a mosaic, by the id of its frame. */
export type Layout = FrameShape & { readonly places: ReadonlyMap<number, Point> }

export interface Stitching {
  /** Fills `into` with one channel of a tile. */
  read(tile: Tile, channel: number, into: Pixels): Promise<void>
  readonly flatten: boolean
}

export function tilesOf(frames: readonly (Omit<Tile, 'geometry'> & FrameShape)[]): Tiles {
  const tiles = frames.flatMap(({ id, width, height, geometry, dtype, channels }) => {
    return geometry ? { id, width, height, geometry, dtype, channels } : []
  })
  const [first, ...others] = tiles
  if (!first || tiles.length < frames.length) {
    throw new InputError('Frames with no pixel size cannot be stitched. Calibrate the imager.')
  }
  if (new Set(tiles.map(kindOf)).size > 1) {
    throw new InputError('The tiles differ in type, size, channels, pixel size or angle.')
  }
  return [first, ...others]
}

/** Each tile is placed by its geometry, and then moved by its correction, in pixels. */
export function layOut(tiles: Tiles, corrections: readonly Point[]): Layout {
  const { geometry } = tiles[0]
  const moved = placeByGeometry(tiles, geometry).map(({ tile, x, y }, index) => {
    const correction = corrections[index] ?? { x: 0, y: 0 }
    return { tile, x: x + correction.x, y: y + correction.y }
  })

  // With the first tile on a whole pixel, so are all those a whole number of pixels from it.
  const anchor = moved[0] ?? { x: 0, y: 0 }
  const placed = moved.map(({ tile, x, y }) => ({ tile, x: x - anchor.x, y: y - anchor.y }))
  const { left, top, right, bottom } = boxAround(placed.map(boxOf))
  checkMosaicSize(right - left, bottom - top)

  const origin = pixelToStage(geometry, { x: left + anchor.x, y: top + anchor.y })
  return {
    width: right - left,
    height: bottom - top,
    geometry: { ...geometry, origin },
    places: new Map(placed.map(({ tile, x, y }) => [tile.id, { x: x - left, y: y - top }])),
  }
}

export function checkMosaicSize(width: number, height: number): void {
  if (width * height <= MOST_PIXELS) return

  throw new InputError(
    `The stitched image would be ${width} x ${height} pixels, and the limit is ${MOST_PIXELS}. ` +
      'Use a smaller area or a larger step, or leave out stitch.',
  )
}

/** The pixels that it takes on the disk, with any coarser levels. */
export function storedPixelsOf(pixels: number): number {
  return pixels > MOST_PLAIN_PIXELS ? (pixels * 4) / 3 : pixels
}

/** `shading` is by how much the light fell off across a tile, as a share, if that was corrected. */
export async function stitch(
  tiles: Tiles,
  { places, ...shape }: Layout,
  stitching: Stitching,
): Promise<(Frame | Pyramid) & { settings: { shading?: number } }> {
  const [{ dtype, channels }] = tiles
  const placed = tiles.flatMap((tile): Placed[] => {
    const place = places.get(tile.id)
    return place ? [{ tile, ...place }] : []
  })

  const layers = []
  for (const channel of channels.keys()) {
    const read: ReadTile = (tile, into) => stitching.read(tile, channel, into)
    const shading = stitching.flatten ? await shadingOf(placed, lanesFor(read)) : null
    layers.push({ read, shading })
  }

  const pyramid = {
    ...shape,
    dtype,
    channels,
    pieces: piecesOf({ ...shape, dtype }, placed, layers),
  }
  const frame = shape.width * shape.height > MOST_PLAIN_PIXELS ? pyramid : await wholeOf(pyramid)
  const falloff = Math.max(...layers.map(({ shading }) => shading?.falloff ?? 0))
  return { ...frame, settings: falloff > 0 ? { shading: Number(falloff.toFixed(2)) } : {} }
}

type Layer = { readonly read: ReadTile; readonly shading: Shading | null }

async function* piecesOf(canvas: Canvas, placed: readonly Placed[], layers: readonly Layer[]) {
  for (const [channel, { read, shading }] of layers.entries()) {
    for await (const piece of paint(canvas, placed, lanesFor(read), shading)) {
      yield { ...piece, channel }
    }
  }
}

async function wholeOf({ pieces, channels: names, ...frame }: Pyramid): Promise<Frame> {
  const { width, height, dtype } = frame
  const channels = names.map((name) => ({ name, pixels: blankPixels(dtype, width * height) }))

  for await (const piece of pieces) {
    const into = piece.level === 0 && channels[piece.channel]?.pixels
    if (into) paste(piece, piece.pixels, { x: 0, y: 0, width, height }, into)
  }
  return { ...frame, channels }
}

function kindOf({ dtype, width, height, channels, geometry }: Tile): string {
  const { unit, perColumn, perRow } = geometry
  const scale = Math.hypot(perColumn.x, perColumn.y)
  const shape = [perColumn.x, perColumn.y, perRow.x, perRow.y].map((each) => {
    return Math.round((1e4 * each) / scale)
  })
  return [dtype, width, height, ...channels, unit, scale.toPrecision(5), shape].join()
}
