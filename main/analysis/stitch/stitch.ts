import { InputError } from '../../../common/errors.ts'
import {
  type Frame,
  MAX_FRAME_BYTES,
  MAX_FRAME_PIXELS,
  type Point,
  pixelArrays,
} from '../../../common/frames/frame.ts'
import { pixelToStage } from '../../../common/frames/geometry.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { blend } from './blend.ts'
import { boxAround, boxOf, type Placed, placeByGeometry, type Tile, type Tiles } from './layout.ts'
import type { TileFit } from './seams.ts'

export const fitTilesOffThread = offThread(import.meta.url, fitTiles)
export const stitchOffThread = offThread(import.meta.url, stitch)

/** Registers the first channels of one imager's frames, in the order taken, where they overlap. */
export async function fitTiles(frames: readonly Frame[]): Promise<TileFit> {
  const { fitOf } = await import('./seams.ts')
  return fitOf(tilesOf(frames))
}

/**
 * Joins the frames of one imager into one, with all their channels at their own depth. Each is placed
 * by its geometry, and then moved by its correction, in pixels.
 */
export function stitch(frames: readonly Frame[], corrections: readonly Point[]): Frame {
  const tiles = tilesOf(frames)
  const placed = placeByGeometry(tiles, tiles[0].geometry).map(({ tile, x, y }, index) => {
    const correction = corrections[index] ?? { x: 0, y: 0 }
    return { tile, x: x + correction.x, y: y + correction.y }
  })
  return paint(placed, tiles[0])
}

function tilesOf(frames: readonly Frame[]): Tiles {
  const tiles = frames.filter((frame): frame is Tile => frame.geometry !== null)
  const [first, ...others] = tiles
  if (!first || tiles.length < frames.length) {
    throw new InputError('Frames with no pixel size cannot be stitched. Calibrate the imager.')
  }
  if (new Set(tiles.map(kindOf)).size > 1) {
    throw new InputError('The tiles differ in type, channels, pixel size or angle.')
  }
  return [first, ...others]
}

/** Refuses a mosaic that no frame could hold. */
export function checkMosaicSize(width: number, height: number, bytesPerPixel: number): void {
  const pixels = width * height
  if (pixels <= MAX_FRAME_PIXELS && pixels * bytesPerPixel <= MAX_FRAME_BYTES) return

  throw new InputError(
    `The stitched image would be ${width} x ${height} pixels, and a frame holds at most ` +
      `${MAX_FRAME_PIXELS} pixels and ${MAX_FRAME_BYTES} bytes. Use a smaller area or a larger ` +
      'step, or leave out stitch.',
  )
}

function paint(unanchored: readonly Placed[], { geometry, dtype, channels }: Tile): Frame {
  // With the first tile on a whole pixel, so are all those a whole number of pixels from it.
  const anchor = unanchored[0] ?? { x: 0, y: 0 }
  const placed = unanchored.map(({ tile, x, y }) => ({ tile, x: x - anchor.x, y: y - anchor.y }))

  const bounds = boxAround(placed.map(boxOf))
  const [width, height] = [bounds.right - bounds.left, bounds.bottom - bounds.top]
  checkMosaicSize(width, height, channels.length * pixelArrays[dtype].BYTES_PER_ELEMENT)

  const origin = pixelToStage(geometry, { x: bounds.left + anchor.x, y: bounds.top + anchor.y })
  return {
    width,
    height,
    dtype,
    geometry: { ...geometry, origin },
    channels: channels.map(({ name }, at) => ({ name, pixels: blend(placed, at, bounds, dtype) })),
  }
}

function kindOf({ dtype, channels, geometry: { unit, perColumn, perRow } }: Tile): string {
  const scale = Math.hypot(perColumn.x, perColumn.y)
  const shape = [perColumn.x, perColumn.y, perRow.x, perRow.y].map((each) => {
    return Math.round((1e4 * each) / scale)
  })
  return [dtype, ...channels.map(({ name }) => name), unit, scale.toPrecision(5), shape].join()
}
