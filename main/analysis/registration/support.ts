import type { Point } from '../../../common/frames/frame.ts'
import type { Plane } from '../fft.ts'
import { areaOf, type Box, overlapOf, rounded } from './plane.ts'
import type { Sketches } from './search.ts'

/** Where in the frames a match gets its support. */
export type Support = {
  /** In effect, how many 64ths of the smaller frame match. One blob gives about 1 to 6. */
  readonly cells: number
  /** The share of the smaller frame's detail that lies in the overlap, or the lesser of the two. */
  readonly detail: number
  /** The middle of the cell that matches most strongly, in a's pixels. */
  readonly strongest: Point
}

type Cell = Readonly<{ centre: Point; product: number; energyA: number; energyB: number }>

const CELLS = 8

export function supportOf(sketches: Sketches, offset: Point): Support {
  const { a, b, bin } = sketches
  const shift = rounded({ x: offset.x / bin, y: offset.y / bin })
  const box = overlapOf(a, b, shift)
  const cells = cellsOf(sketches, box, shift)
  const total = (of: (cell: Cell) => number) => cells.reduce((sum, cell) => sum + of(cell), 0)
  const energyA = total((cell) => cell.energyA)
  const energyB = total((cell) => cell.energyB)

  // Two counts, since a few bright features spoil the first, and noise spoils the second.
  const strong =
    Math.max(
      0,
      total(({ product }) => product),
    ) **
      2 /
    total(({ product }) => product ** 2)
  const alike = total((cell) => {
    const energy = (cell.energyA + energyA / 5000) * (cell.energyB + energyB / 5000)
    return (cell.product / Math.sqrt(energy)) ** 3
  })

  const ofA = areaOf(a) > 2 * areaOf(b) ? 1 : energyA / energyOf(a)
  const ofB = areaOf(b) > 2 * areaOf(a) ? 1 : energyB / energyOf(b)
  const largest = Math.min(a.width, b.width) * Math.min(a.height, b.height)
  return {
    cells: (Math.max(strong, alike) * areaOf(box)) / largest || 0,
    detail: Math.min(ofA, ofB),
    strongest: cells.reduce((best, cell) => (cell.product > best.product ? cell : best)).centre,
  }
}

function cellsOf({ a, b, bin }: Sketches, box: Box, shift: Point): Cell[] {
  const column = (index: number) => box.left + Math.floor((index * box.width) / CELLS)
  const row = (index: number) => box.top + Math.floor((index * box.height) / CELLS)

  return Array.from({ length: CELLS * CELLS }, (_, index) => {
    const [left, right] = [column(index % CELLS), column((index % CELLS) + 1)]
    const [top, bottom] = [row(Math.floor(index / CELLS)), row(Math.floor(index / CELLS) + 1)]
    const centre = { x: (bin * (left + right)) / 2, y: (bin * (top + bottom)) / 2 }
    let product = 0
    let energyA = 0
    let energyB = 0

    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) {
        const inA = a.values[y * a.width + x] ?? 0
        const inB = b.values[(y + shift.y) * b.width + x + shift.x] ?? 0
        product += inA * inB
        energyA += inA * inA
        energyB += inB * inB
      }
    }
    return { centre, product, energyA, energyB }
  })
}

function energyOf({ values }: Plane): number {
  let sum = 0
  for (let i = 0; i < values.length; i++) sum += (values[i] ?? 0) ** 2
  return sum
}
