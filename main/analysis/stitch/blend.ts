/** A mosaic's pixels, a piece at a time. */
import { type DType, type Pixels, pixelArrays } from '../../../common/frames/frame.ts'
import { blankPixels, PIECE_SIDE } from '../../../common/frames/pyramid.ts'
import { type Box, boxOf, intersects, type Loaded } from './layout.ts'
import type { Shading } from './shading.ts'

/** The weighted means of one row of a piece, as its tiles are added. */
const means = new Float64Array(PIECE_SIDE)
const weights = new Float64Array(PIECE_SIDE)

/**
 * Tiles lie on whole pixels, so a value that one evenly lit tile alone has is kept as it is. In an
 * overlap, each fades out toward its own edge.
 */
export function blend(all: readonly Loaded[], piece: Box, dtype: DType, shading: Shading | null) {
  const pixels = blankPixels(dtype, PIECE_SIDE ** 2)
  const parts = all.map((each) => ({ ...boxOf(each), pixels: each.pixels }))
  const touching = parts.filter((part) => intersects(part, piece))

  for (let y = piece.top; y < piece.bottom; y++) {
    const crossing = touching.filter(({ top, bottom }) => y >= top && y < bottom)
    means.fill(0)
    weights.fill(0)
    for (const part of crossing) addRow(part, piece, y, shading)
    writeRow(pixels, (y - piece.top) * PIECE_SIDE, dtype)
  }
  return pixels
}

function addRow(part: Box & { pixels: Pixels }, piece: Box, y: number, shading: Shading | null) {
  const { left, top, right, bottom, pixels } = part
  const rowWeight = Math.min(y - top + 1, bottom - y)
  const row = (y - top) * (right - left) - left
  const { dark = 0, gains } = shading ?? {}

  for (let x = Math.max(left, piece.left), end = Math.min(right, piece.right); x < end; x++) {
    const stored = pixels[row + x] ?? Number.NaN
    if (!Number.isFinite(stored)) continue

    const value = gains ? dark + (stored - dark) * (gains[row + x] ?? 1) : stored
    const at = x - piece.left
    const weight = rowWeight * Math.min(x - left + 1, right - x)
    const before = weights[at] ?? 0
    const mean = means[at] ?? 0
    means[at] = before === 0 ? value : mean + (value - mean) * (weight / (before + weight))
    weights[at] = before + weight
  }
}

function writeRow(pixels: Pixels, start: number, dtype: DType): void {
  if (dtype.startsWith('float')) {
    for (let at = 0; at < PIECE_SIDE; at++) if (weights[at]) pixels[start + at] = means[at] ?? 0
    return
  }

  const count = 2 ** (8 * pixels.BYTES_PER_ELEMENT)
  const [least, most] = dtype.startsWith('int') ? [-count / 2, count / 2 - 1] : [0, count - 1]
  for (let at = 0; at < PIECE_SIDE; at++) {
    pixels[start + at] = Math.min(Math.max(Math.floor((means[at] ?? 0) + 0.5), least), most)
  }
}

/** Writes a piece at half its size into one quarter of the piece above it. `size` is its filled part. */
export function halveInto(
  above: Pixels,
  quarter: { readonly x: number; readonly y: number },
  pixels: Pixels,
  size: { readonly width: number; readonly height: number },
): void {
  const isFloat = above instanceof pixelArrays.float32 || above instanceof pixelArrays.float64
  const corner = (quarter.y * PIECE_SIDE + quarter.x) * (PIECE_SIDE / 2)

  for (let y = 0; y < size.height; y += 2) {
    const [row, down] = [y * PIECE_SIDE, y + 1 < size.height ? PIECE_SIDE : 0]

    for (let x = 0, to = corner + row / 2; x < size.width; x += 2, to++) {
      const at = row + x
      const next = x + 1 < size.width ? at + 1 : at
      const upper = (pixels[at] ?? 0) + (pixels[next] ?? 0)
      const mean = (upper + (pixels[at + down] ?? 0) + (pixels[next + down] ?? 0)) / 4
      above[to] = isFloat ? mean : Math.floor(mean + 0.5)
    }
  }
}
