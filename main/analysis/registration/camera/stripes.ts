import { medianOf } from '../../../../common/numbers.ts'
import type { Plane } from '../../fft.ts'
import type { Mask } from './mask.ts'

/** Rows or columns: how many, how long, and the steps from one to the next and along one. */
type Lines = Readonly<{ count: number; length: number; apart: number; along: number }>

/** How much brighter a line is than the one before it, and the standard error of that. */
type Step = { readonly rise: number; readonly error: number }

const LINES_TRIED = 24
const PIXELS_A_LINE = 128
const FEWEST_PIXELS = 8

/** Lines are uneven if successive steps typically differ by this many standard errors. */
const UNEVEN = 2

/** Levels the rows, and then the columns, if each has a brightness of its own. */
export function withoutStripes(plane: Plane, mask: Mask): Plane {
  const { width, height } = plane
  const rows = { count: height, length: width, apart: width, along: 1 }
  const columns = { count: width, length: height, apart: 1, along: width }
  return levelled(levelled(plane, mask, rows), mask, columns)
}

function levelled(plane: Plane, mask: Mask, lines: Lines): Plane {
  const jumps = Array.from({ length: LINES_TRIED }).flatMap((_, n) => {
    const line = Math.floor(((n + 0.5) * lines.count) / LINES_TRIED)
    const [before, step] = [line - 1, line].map((each) => stepTo(each, plane, mask, lines))
    return step && before ? Math.abs(step.rise - before.rise) / before.error : []
  })
  if ((medianOf(jumps) ?? 0) <= UNEVEN) return plane

  const values = plane.values.slice()
  for (let line = 0, level = 0; line < lines.count; line++) {
    level += stepTo(line, plane, mask, lines)?.rise ?? 0
    for (let n = 0, at = line * lines.apart; n < lines.length; n++, at += lines.along) {
      values[at] = (values[at] ?? 0) - level
    }
  }
  return { ...plane, values }
}

/** By the middle half of the pixels' own steps, so that no feature of the sample has a say. */
function stepTo(line: number, { values }: Plane, { isHidden }: Mask, lines: Lines): Step | null {
  const { length, apart, along } = lines
  const rises = new Float32Array(PIXELS_A_LINE)
  let count = 0
  for (let n = 0; line > 0 && n < length; n += Math.ceil(length / PIXELS_A_LINE)) {
    const at = line * apart + n * along
    if (isHidden[at] || isHidden[at - apart]) continue
    rises[count++] = (values[at] ?? 0) - (values[at - apart] ?? 0)
  }
  if (count < FEWEST_PIXELS) return null

  const sorted = rises.subarray(0, count).sort()
  const middle = sorted.subarray(count >> 2, count - (count >> 2))
  return {
    rise: middle.reduce((sum, rise) => sum + rise, 0) / middle.length,
    error: ((middle.at(-1) ?? 0) - (middle[0] ?? 0)) / Math.sqrt(count) + 1e-6,
  }
}
