import { type Frame, pixelArrays } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Plane } from '../fft.ts'
import { clean, cleanCounts } from './blemishes.ts'
import { countsOf, edgesOfCounts } from './counts.ts'
import { binned, isMosaic } from './mosaic.ts'

let scratch: WeakRef<Float32Array> | undefined

/**
 * The energy of the first channel's edges over its squared brightness, so that it doesn't follow
 * the beam. It compares frames of one field. Null if the frame is black or too small for an edge.
 */
export const sharpnessOf = offThread(import.meta.url, measureSharpness)

export function measureSharpness(frame: Frame): number | null {
  const { energy, brightness } = cleanEdgesOf(frame)
  const sharpness = energy / brightness ** 2
  return Number.isFinite(sharpness) ? sharpness : null
}

function cleanEdgesOf(frame: Frame) {
  const plane = scratchPlane(frame)
  const counts = countsOf(frame)
  if (counts) {
    if (!isMosaic(counts)) return edgesOfCounts(counts, plane)
    return edgesOf(cleanCounts(binned(counts, 1)))
  }

  plane.values.set(frame.channels[0]?.pixels ?? plane.values.fill(0))
  const mend = pixelArrays[frame.dtype].BYTES_PER_ELEMENT <= 2 ? cleanCounts : clean
  return edgesOf(mend(isMosaic(plane) ? binned(plane, 1) : plane))
}

/** Good only until the next call. Fresh memory costs more than the measurement. */
function scratchPlane({ width, height }: Frame): Plane {
  const spare = scratch?.deref()
  const values = spare?.length === width * height ? spare : new Float32Array(width * height)
  scratch = new WeakRef(values)
  return { width, height, values }
}

/**
 * `energy` is the mean product of each gradient with its neighbour's along the edge. The two share
 * no pixel, so noise averages out, and only real edges add up.
 */
export function edgesOf({ width, height, values }: Plane) {
  const sums = { energy: 0, brightness: 0 }
  const rowAt = (y: number) => values.subarray(y * width, (y + 1) * width)

  for (const value of rowAt(0)) sums.brightness += Math.abs(value)
  for (let y = 1; y < height; y++) addRow(sums, rowAt(y - 1), rowAt(y))
  return {
    energy: sums.energy / ((width - 1) * (height - 1)),
    brightness: sums.brightness / (width * height),
  }
}

function addRow(
  sums: { energy: number; brightness: number },
  above: Float32Array,
  row: Float32Array,
) {
  let a = above[0] ?? 0
  let c = row[0] ?? 0
  let energy = 0
  let brightness = Math.abs(c)

  for (let x = 1; x < row.length; x++) {
    const b = above[x] ?? 0
    const d = row[x] ?? 0
    energy += (b - a) * (d - c) + (c - a) * (d - b)
    brightness += Math.abs(d)
    a = b
    c = d
  }
  sums.energy += energy
  sums.brightness += brightness
}
