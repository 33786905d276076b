import { InputError } from '../../../common/errors.ts'
import {
  type Frame,
  MAX_FRAME_BYTES,
  MAX_FRAME_PIXELS,
  pixelArrays,
} from '../../../common/frames/frame.ts'
import { pixelToStage } from '../../../common/frames/geometry.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { registerOnThisThread } from '../registration/register.ts'
import { adjust, type Seam } from './adjust.ts'
import { blend } from './blend.ts'
import {
  type Box,
  boxAround,
  boxOf,
  type Overlap,
  overlapsOf,
  type Placed,
  placeByGeometry,
  type Tile,
} from './layout.ts'

/** Too little of an overlap to register, in pixels. */
const NARROWEST_SEAM = 12

export const stitchOffThread = offThread(import.meta.url, stitch)

/**
 * Joins the frames of one imager into one, with all their channels at their own depth. Their
 * geometry places them, and registration of `channel` refines that wherever it is reliable.
 */
export async function stitch(frames: readonly Frame[], channel?: string): Promise<Frame> {
  const tiles = frames.filter((frame): frame is Tile => frame.geometry !== null)
  const [first] = tiles
  if (!first || tiles.length < frames.length) {
    throw new InputError('Frames with no pixel size cannot be stitched. Calibrate the imager.')
  }
  if (new Set(tiles.map(kindOf)).size > 1) {
    throw new InputError('The tiles differ in type, channels, pixel size or angle.')
  }

  const nominal = placeByGeometry(tiles, first.geometry)
  const compared = Math.max(
    first.channels.findIndex(({ name }) => name === channel),
    0,
  )

  const found: Seam[] = []
  for (const overlap of overlapsOf(nominal, NARROWEST_SEAM)) {
    const seam = await measureSeam(nominal, overlap, compared)
    if (seam) found.push(seam)
  }

  const corrections = adjust(tiles.length, found)
  const placed = nominal.map(({ tile, x, y }, index) => {
    const correction = corrections[index] ?? { x: 0, y: 0 }
    return { tile, x: x + correction.x, y: y + correction.y }
  })
  return paint(placed, first)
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

/** Registers what two tiles share. Nothing, if that is blank, repeats, or doesn't match. */
async function measureSeam(
  placed: readonly Placed[],
  { a, b, box }: Overlap,
  channel: number,
): Promise<Seam | undefined> {
  const [first, second] = [placed[a], placed[b]]
  if (!first || !second) return undefined

  const found = await registerOnThisThread(crop(first, box, channel), crop(second, box, channel))
  if (!found.reliable) return undefined

  // The crops were cut at whole pixels, which accounts for part of the shift.
  const cut = (axis: 'x' | 'y') => roundingOf(second[axis]) - roundingOf(first[axis])
  return { a, b, x: cut('x') - found.dx, y: cut('y') - found.dy }
}

function roundingOf(value: number): number {
  return Math.round(value) - value
}

function crop(placed: Placed, box: Box, channel: number): Frame {
  const { tile } = placed
  const { left, top } = boxOf(placed)
  const [width, height] = [box.right - box.left, box.bottom - box.top]
  const pixels = new pixelArrays[tile.dtype](width * height)

  for (let row = 0; row < height; row++) {
    const start = (box.top - top + row) * tile.width + box.left - left
    pixels.set(tile.channels[channel]?.pixels.subarray(start, start + width) ?? [], row * width)
  }
  return { width, height, geometry: null, dtype: tile.dtype, channels: [{ name: 'seam', pixels }] }
}
