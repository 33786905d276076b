import type { Point } from '../../../common/frames/frame.ts'
import type { Plane } from '../fft.ts'
import { type Box, emptyPlane } from './plane.ts'

/** The share of each side that fades out, at either end. */
export const TAPER = 0.15

/**
 * A part of a plane, fading to nothing at edges that are moved by `shift`. The mean of each row and
 * column is taken away, and with it the stripes of a flickering beam or an uneven sensor.
 */
export function tapered({ width, values }: Plane, box: Box, shift: Point): Plane {
  const across = taperOf(box.width, shift.x)
  const down = taperOf(box.height, shift.y)
  const first = box.top * width + box.left
  const ofRows = new Float64Array(box.height)
  const ofColumns = new Float64Array(box.width)

  for (let y = 0; y < box.height; y++) {
    const weight = down[y] ?? 0
    let mean = 0
    for (let x = 0, from = first + y * width; x < box.width; x++, from++) {
      const value = values[from] ?? 0
      mean += (across[x] ?? 0) * value
      ofColumns[x] = (ofColumns[x] ?? 0) + weight * value
    }
    ofRows[y] = mean
  }

  const overall = ofRows.reduce((sum, mean, y) => sum + mean * (down[y] ?? 0), 0)
  const result = emptyPlane(box)
  for (let y = 0, to = 0; y < box.height; y++) {
    const weight = down[y] ?? 0
    const level = (ofRows[y] ?? 0) - overall
    for (let x = 0, from = first + y * width; x < box.width; x++, from++, to++) {
      result.values[to] =
        weight * (across[x] ?? 0) * ((values[from] ?? 0) - level - (ofColumns[x] ?? 0))
    }
  }
  return result
}

/** Weights that add up to 1. */
function taperOf(length: number, shift: number): Float64Array {
  const ramp = Math.max(3, TAPER * length)
  const weights = new Float64Array(length).map((_, i) => {
    const fromEdge = Math.min(i - shift + 0.25, length - 0.75 - i + shift)
    return fromEdge < ramp ? Math.sin((Math.PI / 2) * (fromEdge / ramp)) ** 2 : 1
  })

  const total = weights.reduce((sum, weight) => sum + weight, 0)
  return weights.map((weight) => weight / total)
}
