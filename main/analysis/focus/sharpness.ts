import { type Frame, pixelArrays } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Plane } from '../fft.ts'
import { clean, cleanCounts } from './blemishes.ts'
import { binned, isMosaic } from './mosaic.ts'

let scratch: WeakRef<Float32Array> | undefined

/**
 * The energy of the first channel's edges over its squared brightness, so that it doesn't follow
 * the beam. It compares frames of one field. Null if the frame is black or too small for an edge.
 */
export const sharpnessOf = offThread(import.meta.url, measureSharpness)

export function measureSharpness(frame: Frame): number | null {
  const raw = scratchPlaneOf(frame)
  const mend = pixelArrays[frame.dtype].BYTES_PER_ELEMENT <= 2 ? cleanCounts : clean
  const plane = mend(isMosaic(raw) ? binned(raw, 1) : raw)

  const sharpness = edgeEnergy(plane) / brightnessOf(plane) ** 2
  return Number.isFinite(sharpness) ? sharpness : null
}

/** As `planeOf`, but good only until the next call. Fresh memory costs more than the measurement. */
function scratchPlaneOf({ width, height, channels }: Frame): Plane {
  const spare = scratch?.deref()
  const values = spare?.length === width * height ? spare : new Float32Array(width * height)
  scratch = new WeakRef(values)

  values.set(channels[0]?.pixels ?? values.fill(0))
  return { width, height, values }
}

/**
 * The mean product of each gradient with its neighbour's along the edge. The two share no pixel, so
 * noise averages out, and only real edges add up.
 */
export function edgeEnergy(plane: Plane): number {
  const { width, height } = plane
  let sum = 0
  for (let y = 1; y < height; y++) sum += energyBetween(rowOf(plane, y - 1), rowOf(plane, y))
  return sum / ((width - 1) * (height - 1))
}

function brightnessOf(plane: Plane): number {
  let sum = 0
  for (let y = 0; y < plane.height; y++) sum += sumOfMagnitudes(rowOf(plane, y))
  return sum / plane.values.length
}

function rowOf({ width, values }: Plane, y: number): Float32Array {
  return values.subarray(y * width, (y + 1) * width)
}

function sumOfMagnitudes(row: Float32Array): number {
  let sum = 0
  for (let x = 0; x < row.length; x++) sum += Math.abs(row[x] ?? 0)
  return sum
}

function energyBetween(upper: Float32Array, lower: Float32Array): number {
  let sum = 0
  let a = upper[0] ?? 0
  let c = lower[0] ?? 0

  for (let x = 1; x < upper.length; x++) {
    const b = upper[x] ?? 0
    const d = lower[x] ?? 0
    sum += (b - a) * (d - c) + (c - a) * (d - b)
    a = b
    c = d
  }
  return sum
}
