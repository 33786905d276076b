import type { DType, Pixels } from '../../../common/frames/frame.ts'
import type { Saturation } from '../../../common/frames/live-picture.ts'
import { addRows, noTop, saturationFrom } from '../../../common/frames/saturation.ts'
import { inBands } from './bands.ts'

/** Looks at every pixel, and leaves the thread free for Stop meanwhile. */
export async function saturationOf(
  pixels: Pixels,
  { dtype, width, height }: { dtype: DType; width: number; height: number },
  bitDepth: number | null,
): Promise<Saturation> {
  const top = noTop()
  await inBands(height, width, (from, to) => {
    addRows(top, pixels.subarray(from * width, to * width), width)
  })
  return saturationFrom(top, dtype, bitDepth)
}
