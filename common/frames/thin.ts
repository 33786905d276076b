import { InputError } from '../errors.ts'
import type { FrameShape, Pixels } from './frame.ts'

/** Every `stride`th column and row of a rectangle of pixels, whose first pixel is (x, y). */
export type Patch = {
  readonly x: number
  readonly y: number
  readonly width: number
  readonly height: number
  readonly stride: number
}

export function wholeOf({ width, height }: Pick<Patch, 'width' | 'height'>, stride = 1): Patch {
  return { x: 0, y: 0, width, height, stride }
}

/** More would take long enough to hold up Stop. */
const LONGEST_THINNED_SIDE = 2048

/** For a stride that came from outside. */
export function checkStride(frame: FrameShape, stride: number): void {
  const least = Math.ceil(Math.max(frame.width, frame.height) / LONGEST_THINNED_SIDE)
  if (stride === 1 || (Number.isInteger(stride) && stride >= least)) return

  throw new InputError(`The stride must be 1, or a whole number of at least ${least}.`)
}

export function thinnedSizeOf({ width, height, stride }: Patch) {
  return { width: Math.ceil(width / stride), height: Math.ceil(height / stride) }
}

/** The values of a patch, of the same type. `columns` is the width of the whole. */
export function thin(pixels: Pixels, columns: number, patch: Patch): Pixels {
  const { width, height } = thinnedSizeOf(patch)
  if (width * height === pixels.length) return pixels

  const thinned = pixels.slice(0, width * height)
  for (let row = 0; row < height; row++) {
    const start = (patch.y + Math.floor(row * patch.stride)) * columns + patch.x
    for (let column = 0; column < width; column++) {
      thinned[row * width + column] = pixels[start + Math.floor(column * patch.stride)] ?? 0
    }
  }
  return thinned
}
