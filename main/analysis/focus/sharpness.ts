import type { Frame } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Plane } from '../fft.ts'
import { clean, planeOf } from './blemishes.ts'
import { binned, isMosaic } from './mosaic.ts'

/**
 * The energy of the first channel's edges over its squared brightness, so that it doesn't follow
 * the beam. It compares frames of one field. Null if the frame is black or too small for an edge.
 */
export const sharpnessOf = offThread(import.meta.url, measureSharpness)

export function measureSharpness(frame: Frame): number | null {
  const raw = planeOf(frame)
  const plane = clean(isMosaic(raw) ? binned(raw) : raw)
  const { values } = plane
  const brightness = values.reduce((sum, value) => sum + Math.abs(value), 0) / values.length

  const sharpness = edgeEnergy(plane) / brightness ** 2
  return Number.isFinite(sharpness) ? sharpness : null
}

/**
 * The mean product of each gradient with its neighbour's along the edge. The two share no pixel, so
 * noise averages out, and only real edges add up.
 */
function edgeEnergy({ width, height, values }: Plane): number {
  const at = (index: number) => values[index] ?? 0
  let sum = 0

  for (let y = 0; y + 1 < height; y++) {
    for (let x = 0; x + 1 < width; x++) {
      const top = y * width + x
      const bottom = top + width
      sum += (at(top + 1) - at(top)) * (at(bottom + 1) - at(bottom))
      sum += (at(bottom) - at(top)) * (at(bottom + 1) - at(top + 1))
    }
  }
  return sum / ((width - 1) * (height - 1))
}
