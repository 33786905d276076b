import { type DType, type Pixels, pixelArrays } from '../../../common/frames/frame.ts'
import { type Box, boxOf, type Placed } from './layout.ts'

/**
 * One channel of the mosaic. Tiles lie on whole pixels, so a value that one tile alone has is kept
 * as it is. In an overlap, each fades out toward its own edge. Where there is none, the value is 0,
 * or NaN in a float image.
 */
export function blend(
  placed: readonly Placed[],
  channel: number,
  bounds: Box,
  dtype: DType,
): Pixels {
  const width = bounds.right - bounds.left
  const mosaic = new pixelArrays[dtype](width * (bounds.bottom - bounds.top))
  const isFloat = dtype.startsWith('float')
  const parts = placed.map((each) => ({
    ...boxOf(each),
    pixels: each.tile.channels[channel]?.pixels,
  }))
  const means = new Float64Array(width)
  const weights = new Float64Array(width)

  for (let y = bounds.top; y < bounds.bottom; y++) {
    means.fill(0)
    weights.fill(0)

    for (const { left, top, right, bottom, pixels } of parts) {
      if (y < top || y >= bottom || !pixels) continue
      const rowWeight = Math.min(y - top + 1, bottom - y)
      const row = (y - top) * (right - left) - left

      for (let x = left; x < right; x++) {
        const value = pixels[row + x] ?? Number.NaN
        if (!Number.isFinite(value)) continue

        const at = x - bounds.left
        const weight = rowWeight * Math.min(x - left + 1, right - x)
        const [mean, total] = [means[at] ?? 0, (weights[at] ?? 0) + weight]
        means[at] = mean + (value - mean) * (weight / total)
        weights[at] = total
      }
    }

    const start = (y - bounds.top) * width
    for (let at = 0; at < width; at++) {
      const mean = means[at] ?? 0
      mosaic[start + at] = isFloat ? (weights[at] ? mean : Number.NaN) : Math.round(mean)
    }
  }
  return mosaic
}
