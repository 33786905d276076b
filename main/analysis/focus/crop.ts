import type { Frame, Point } from '../../../common/frames/frame.ts'
import type { Plane, Size } from '../fft.ts'

/** Of a larger frame, only the middle is judged. */
const LARGEST_SIDE = 1024

/** At most `size`. Its corner is on even pixels, as a mosaic's tiles are. */
export function middleOf(plane: Plane, size: Size = plane): Plane {
  const width = Math.min(plane.width, size.width, LARGEST_SIDE)
  const height = Math.min(plane.height, size.height, LARGEST_SIDE)
  const corner = { x: 2 * ((plane.width - width) >> 2), y: 2 * ((plane.height - height) >> 2) }
  return crop(plane, corner, { width, height })
}

export function crop(plane: Plane, corner: Point, { width, height }: Size): Plane {
  const values = new Float32Array(width * height)

  for (let row = 0; row < height; row++) {
    const from = (corner.y + row) * plane.width + corner.x
    values.set(plane.values.subarray(from, from + width), row * width)
  }
  return { width, height, values }
}

export function frameOf({ width, height, values }: Plane): Frame {
  const channels = [{ name: '', pixels: values }]
  return { width, height, geometry: null, dtype: 'float32', channels }
}
