/**
 * Whether a place in a frame is the example itself, or only like it. Plain correlation can't tell:
 * a noisy, defocused view of the target correlates less well than a clean view of its neighbour.
 */
import type { Point } from '../../../common/frames/frame.ts'
import { clamp, dot } from '../../../common/numbers.ts'
import {
  blurCells,
  type Cells,
  gatherCells,
  type Lattice,
  meanOf,
  type PlacedFrame,
} from './cells.ts'
import { boundsOf, pitchOf, sizeOf } from './footprint.ts'

const MOST_CELLS_A_SIDE = 40
const FEWEST_CELLS = 30

/** The differences in focus that are tried, in cells. */
const BLURS = [0.45, 0.65, 0.85, 1.1, 1.4, 1.9, 2.6]

/** No more than this share of an image is put down to noise, or pure noise could score well. */
const MOST_NOISE = 0.5

/** What is wider than this share of the example is taken for uneven lighting. */
const SHADING = 0.12

/** The example's rim, this share of it wide, counts for less: blur brings in what lies beyond. */
const RIM = 0.12

/** An image's detail, and how much of the detail's variance is not noise. */
type Detail = { readonly cells: Cells; readonly total: number; readonly signal: number }

type Halves = readonly [Cells, Cells]

/**
 * The correlation that the example, centred on (0, 0), would have with the frame around `at`, were
 * both free of noise, evenly lit and equally sharp. It is near 1 only for the same thing.
 */
export function likeness(example: PlacedFrame, frame: PlacedFrame, at: Point): number {
  const lattice = latticeOver(example, pitchOf(frame))
  const wanted = gatherCells(example, lattice, { x: 0, y: 0 })
  const found = gatherCells(frame, lattice, at)

  const [ofWanted, ofFound] = [meanOf(wanted), meanOf(found)]
  const isShared = (index: number) =>
    !Number.isNaN(Number(ofWanted[index]) + Number(ofFound[index]))
  if (ofWanted.filter((_, index) => isShared(index)).length < FEWEST_CELLS) return 0

  const detail = (halves: Halves, blur: number) => detailOf(halves, lattice, blur, isShared)
  const [sharpWanted, sharpFound] = [detail(wanted, 0), detail(found, 0)]
  const even = agreement(sharpWanted, sharpFound)

  const best = Math.max(
    climb(even, (blur) => agreement(detail(wanted, blur), sharpFound)),
    climb(even, (blur) => agreement(sharpWanted, detail(found, blur))),
  )
  return clamp(best, 0, 1)
}

/** How much of the example's detail is still there in pixels of size `step`, from 0 to 1. */
export function detailLeft(example: PlacedFrame, step: number): number {
  const lattice = latticeOver(example, 0)
  const halves = gatherCells(example, lattice, { x: 0, y: 0 })
  const signalAt = (blur: number) => detailOf(halves, lattice, blur, () => true).signal

  // A cell blurs by 0.4 of its pitch, and the coarse cells are two steps wide.
  const further = 0.4 * Math.sqrt(Math.max(((2 * step) / lattice.pitch) ** 2 - 1, 0))
  return signalAt(further) / signalAt(0) || 0
}

/** Roughly how many separate details the example has. One round blob has 10 to 30. */
export function countDetails(example: PlacedFrame): number {
  const lattice = latticeOver(example, 0)
  const halves = gatherCells(example, lattice, { x: 0, y: 0 })
  const sharp = detailOf(halves, lattice, 0, () => true)
  const blurred = detailOf(halves, lattice, 1, () => true)

  // How many cells hold the detail, times how little each has in common with the next.
  const squares = sharp.cells.map((value) => value ** 2)
  const busyCells = (3 * sharp.total ** 2) / dot(squares, squares)
  return Math.max(busyCells * (1 - blurred.signal / sharp.signal), 0) || 0
}

function latticeOver(example: PlacedFrame, pixel: number): Lattice {
  const { width, height } = sizeOf(boundsOf(example))
  const finest = Math.sqrt(width * height) / MOST_CELLS_A_SIDE
  const pitch = Math.max(2 * pixel, 2 * pitchOf(example), finest)

  const cellsAlong = (length: number) => Math.max(Math.floor(length / pitch) - 1, 1)
  return { columns: cellsAlong(width), rows: cellsAlong(height), pitch }
}

function climb(from: number, scoreAt: (blur: number) => number): number {
  let best = from
  for (const blur of BLURS) {
    const score = scoreAt(blur)
    if (score <= best) break
    best = score
  }
  return best
}

function detailOf(
  halves: Halves,
  lattice: Lattice,
  blur: number,
  isShared: (index: number) => boolean,
): Detail {
  const shading = SHADING * Math.sqrt(lattice.columns * lattice.rows)
  const filter = (half: Cells) => {
    const blurred = blurCells(half, lattice, blur)
    const shared = blurred.map((value, index) => (isShared(index) ? value : Number.NaN))
    const background = blurCells(shared, lattice, Math.max(shading, 1.5))
    return shared.map((value, index) => {
      return (value - Number(background[index])) * taperAt(lattice, index) || 0
    })
  }

  const [white, black] = [filter(halves[0]), filter(halves[1])]
  const cells = meanOf([white, black])
  const total = dot(cells, cells)
  return { cells, total, signal: Math.max(dot(white, black), (1 - MOST_NOISE) * total) }
}

function taperAt({ columns, rows }: Lattice, index: number): number {
  const along = (position: number, length: number) => {
    return Math.min(1, (Math.min(position, length - 1 - position) + 0.5) / (RIM * length))
  }
  return along(index % columns, columns) * along(Math.floor(index / columns), rows)
}

/** The allowance for noise is itself uncertain, so some of it is held back. */
function agreement(a: Detail, b: Detail): number {
  const gain = Math.sqrt((a.total * b.total) / (a.signal * b.signal))
  const plain = dot(a.cells, b.cells) / Math.sqrt(a.total * b.total)
  return plain * gain - (3 * (gain - 1)) / Math.sqrt(a.cells.length) || 0
}
