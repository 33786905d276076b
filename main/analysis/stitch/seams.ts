import { type Frame, pixelArrays } from '../../../common/frames/frame.ts'
import { registerOnThisThread } from '../registration/register.ts'
import type { Seam } from './adjust.ts'
import { type Box, boxOf, type Overlap, type Placed } from './layout.ts'

/** Registers what two tiles share. Nothing, if that is blank, repeats, or doesn't match. */
export async function measureSeam(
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
