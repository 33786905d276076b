import type { Pixels } from '../../../common/frames/frame.ts'
import type { Patch } from '../../../common/frames/thin.ts'
import { edgesOf } from '../focus/sharpness.ts'

/** About how many pixels are looked at, whatever the size of the patch. */
const MOST_PIXELS = 2 ** 19

/** Rows of tiles in a strip. */
const STRIP = 4

/**
 * As `measureSharpness`, but quick: from strips across a patch, at full resolution but for tiles of
 * 2 x 2, which even out a colour camera's filters. `columns` is the width of the whole.
 */
export function quickSharpness(pixels: Pixels, columns: number, patch: Patch): number | null {
  const width = patch.width >> 1
  const strip = { width, height: STRIP, values: new Float32Array(width * STRIP) }
  const rows = 2 * STRIP
  const pitch = Math.max(rows - 2, Math.ceil((rows * patch.width * patch.height) / MOST_PIXELS))
  let [energy, brightness, strips] = [0, 0, 0]

  for (let top = 0; top + rows <= patch.height; top += pitch, strips++) {
    brightness += fillStrip(strip.values, pixels, columns, (patch.y + top) * columns + patch.x)
    energy += edgesOf(strip).energy
  }

  const sharpness = energy / strips / (brightness / strips) ** 2
  return Number.isFinite(sharpness) ? sharpness : null
}

/** Returns its mean brightness. A missing pixel's tile repeats the one before. */
function fillStrip(tiles: Float32Array, pixels: Pixels, columns: number, start: number): number {
  const width = tiles.length / STRIP
  let [total, last] = [0, 0]

  for (let row = 0; row < STRIP; row++) {
    for (let column = 0; column < width; column++) {
      const corner = start + 2 * (row * columns + column)
      const tile = tileAt(pixels, corner, corner + columns)

      if (Number.isFinite(tile)) last = tile
      tiles[row * width + column] = last
      total += Math.abs(last)
    }
  }
  return total / tiles.length
}

/** The brightest of the four is left out, since it may be a hot pixel. */
function tileAt(pixels: Pixels, above: number, below: number): number {
  const a = pixels[above] ?? 0
  const b = pixels[above + 1] ?? 0
  const c = pixels[below] ?? 0
  const d = pixels[below + 1] ?? 0
  return a + b + c + d - Math.max(a, b, c, d)
}
