import { type DType, type Pixels, pixelArrays } from '../../../common/frames/frame.ts'
import { type Patch, thinnedSizeOf } from '../../../common/frames/thin.ts'
import { inBands } from './bands.ts'

/**
 * The mean of each square of a patch, whose sides must be multiples of its stride. Unlike thinning,
 * it loses no small bead. `columns` is the width of the whole.
 */
export async function bin(pixels: Pixels, dtype: DType, columns: number, patch: Patch) {
  const { x, y, stride } = patch
  const { width, height } = thinnedSizeOf(patch)
  const binned = new pixelArrays[dtype](width * height)
  const sums = new Float64Array(width)
  const round = dtype.startsWith('float') ? Number : Math.round

  function binRow(row: number): void {
    const start = (y + row * stride) * columns + x
    if (stride === 1) {
      binned.set(pixels.subarray(start, start + width), row * width)
      return
    }

    sums.fill(0)
    for (let line = 0; line < stride; line++) addLine(sums, pixels, start + line * columns, stride)
    for (let i = 0; i < width; i++) binned[row * width + i] = round(Number(sums[i]) / stride ** 2)
  }

  await inBands(height, patch.width * stride, (from, to) => {
    for (let row = from; row < to; row++) binRow(row)
  })
  return binned
}

function addLine(sums: Float64Array, pixels: Pixels, start: number, stride: number): void {
  for (let cell = 0, index = start; cell < sums.length; cell++) {
    let sum = 0
    for (const end = index + stride; index < end; index++) sum += pixels[index] ?? 0
    sums[cell] = (sums[cell] ?? 0) + sum
  }
}
