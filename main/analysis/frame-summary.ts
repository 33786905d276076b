import { type Frame, type Pixels, pixelArrays } from '../../common/frames/frame.ts'
import { PIXELS_AT_A_TIME, statisticsOf } from '../../common/frames/statistics.ts'
import { offThread } from '../../common/worker/off-thread.ts'
import { countsOf, sumOfCounts } from './focus/counts.ts'
import { measureSharpness } from './focus/sharpness.ts'

export type FrameSummary = { readonly sharpness: number | null; readonly mean: number | null }

const LARGEST_SPARE_BYTES = 64 * 2 ** 20

const summariseOffThread = offThread(import.meta.url, summariseFrame)

/** Sending a worker its own copy of each frame of a scan would cost as much as the numerics. */
let spare: SharedArrayBuffer | undefined

/** Two numbers to plot for each image, from its first channel. */
export async function describeFrame(frame: Frame): Promise<FrameSummary> {
  const [first] = frame.channels
  if (!first || first.pixels.buffer instanceof SharedArrayBuffer) return summariseOffThread(frame)

  const { byteLength } = first.pixels
  const memory = spare?.byteLength === byteLength ? spare : new SharedArrayBuffer(byteLength)
  spare = undefined

  const PixelArray: new (buffer: ArrayBufferLike) => Pixels = pixelArrays[frame.dtype]
  const pixels = new PixelArray(memory)
  pixels.set(first.pixels)

  const summary = await summariseOffThread({ ...frame, channels: [{ ...first, pixels }] })
  if (byteLength <= LARGEST_SPARE_BYTES) spare = memory
  return summary
}

export function summariseFrame(frame: Frame): FrameSummary {
  const [first] = frame.channels
  const counts = countsOf(frame)
  const mean = counts ? sumOfCounts(counts) / counts.values.length : first && meanOf(first.pixels)
  return { sharpness: measureSharpness(frame), mean: mean ?? null }
}

/** Of the finite values. A plain sum is twice as quick, and tells whether there are others. */
function meanOf(pixels: Pixels): number | null {
  let sum = 0
  for (let start = 0; start < pixels.length; start += PIXELS_AT_A_TIME) {
    sum += sumOf(pixels.subarray(start, start + PIXELS_AT_A_TIME))
  }
  const mean = sum / pixels.length
  return Number.isFinite(mean) ? mean : statisticsOf([pixels]).mean
}

function sumOf(pixels: Pixels): number {
  let sum = 0
  for (let i = 0; i < pixels.length; i++) sum += pixels[i] ?? 0
  return sum
}
