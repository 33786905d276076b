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
  const sums = new Float64Array(patch.width)
  const isWhole = !dtype.startsWith('float')

  function lineAt(line: number): Pixels {
    const start = (y + line) * columns + x
    return pixels.subarray(start, start + patch.width)
  }

  function binRow(row: number): void {
    const top = row * stride
    sums.fill(0)
    for (let line = top + 1; line < top + stride; line += 2) {
      addLines(sums, lineAt(line - 1), lineAt(line))
    }
    if (stride % 2 === 1) addLine(sums, lineAt(top + stride - 1))
    average(binned.subarray(row * width, (row + 1) * width), sums, stride, isWhole)
  }

  await inBands(height, patch.width * stride, (from, to) => {
    for (let row = from; row < to; row++) {
      if (stride === 1) binned.set(lineAt(row), row * width)
      else binRow(row)
    }
  })
  return binned
}

function addLines(sums: Float64Array, upper: Pixels, lower: Pixels): void {
  for (let i = 0; i < sums.length; i++)
    sums[i] = (sums[i] ?? 0) + ((upper[i] ?? 0) + (lower[i] ?? 0))
}

function addLine(sums: Float64Array, line: Pixels): void {
  for (let i = 0; i < sums.length; i++) sums[i] = (sums[i] ?? 0) + (line[i] ?? 0)
}

function average(row: Pixels, sums: Float64Array, stride: number, isWhole: boolean): void {
  const area = stride * stride

  for (let cell = 0, index = 0; cell < row.length; cell++) {
    let sum = 0
    for (const end = index + stride; index < end; index++) sum += sums[index] ?? 0
    row[cell] = isWhole ? Math.floor(sum / area + 0.5) : sum / area
  }
}
