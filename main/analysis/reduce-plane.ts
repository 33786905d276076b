import { channelOf } from '../../common/frames/channels.ts'
import type { Frame } from '../../common/frames/frame.ts'
import type { Size } from '../../common/frames/reduce.ts'
import { offThread } from '../../common/worker/off-thread.ts'

export const reduceOffThread = offThread(import.meta.url, reducePlane)

/** Each value is the mean of the finite pixels that it stands for, or NaN if there are none. */
export function reducePlane(from: Frame, { width, height }: Size): Float32Array {
  const { pixels } = channelOf(from)
  const sums = new Float64Array(width * height)
  const counts = new Uint32Array(width * height)

  for (let row = 0; row < from.height; row++) {
    const start = Math.floor(((row + 0.5) * height) / from.height) * width

    for (let column = 0; column < from.width; column++) {
      const value = pixels[row * from.width + column] ?? Number.NaN
      if (!Number.isFinite(value)) continue

      const cell = start + Math.floor(((column + 0.5) * width) / from.width)
      sums[cell] = (sums[cell] ?? 0) + value
      counts[cell] = (counts[cell] ?? 0) + 1
    }
  }
  return new Float32Array(sums.map((sum, cell) => sum / (counts[cell] ?? 0)))
}
