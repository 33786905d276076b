/** Brings frames of any pixel size and orientation onto one upright lattice of cells. */
import { channelOf } from '../../../common/frames/channels.ts'
import type { Frame, Pixels, Point } from '../../../common/frames/frame.ts'
import { pixelToStage, stageToPixel } from '../../../common/frames/geometry.ts'
import type { Placed } from './footprint.ts'

export type PlacedFrame = Frame & Placed

/** `pitch` is in stage units, and must be at least two pixels. */
export type Lattice = { readonly columns: number; readonly rows: number; readonly pitch: number }

/** One value a cell, row by row. It is NaN where the frame doesn't cover the cell. */
export type Cells = Float64Array

/**
 * The mean of each cell of a lattice around `centre`, twice over: from the pixels on the white
 * squares of a chessboard, and from those on the black. The two share their signal, not their noise.
 */
export function gatherCells(frame: PlacedFrame, lattice: Lattice, centre: Point): [Cells, Cells] {
  const { columns, rows, pitch } = lattice
  const { width, geometry } = frame
  const { pixels } = channelOf(frame)
  const { left, right, top, bottom } = windowOn(frame, lattice, centre)
  const count = columns * rows
  const sums = new Float64Array(2 * count)
  const weights = new Float64Array(2 * count)

  function add(half: number, column: number, row: number, value: number, weight: number): void {
    if (column < 0 || column >= columns || row < 0 || row >= rows) return
    const at = half * count + row * columns + column
    sums[at] = (sums[at] ?? 0) + value * weight
    weights[at] = (weights[at] ?? 0) + weight
  }

  for (let y = top; y <= bottom; y++) {
    for (let x = left; x <= right; x++) {
      const value = withoutSpike(pixels, width, y * width + x)
      if (!Number.isFinite(value)) continue

      const stage = pixelToStage(geometry, { x, y })
      const across = (stage.x - centre.x) / pitch + (columns - 1) / 2
      const down = (stage.y - centre.y) / pitch + (rows - 1) / 2
      const column = Math.floor(across)
      const row = Math.floor(down)
      const dx = across - column
      const dy = down - row
      const half = (x + y) & 1

      add(half, column, row, value, (1 - dx) * (1 - dy))
      add(half, column + 1, row, value, dx * (1 - dy))
      add(half, column, row + 1, value, (1 - dx) * dy)
      add(half, column + 1, row + 1, value, dx * dy)
    }
  }

  const { perColumn, perRow } = geometry
  const full = pitch ** 2 / Math.abs(perColumn.x * perRow.y - perColumn.y * perRow.x) / 2
  const means = sums.map((sum, at) => {
    const weight = weights[at] ?? 0
    return weight > 0.8 * full ? sum / weight : Number.NaN
  })
  return [means.subarray(0, count), means.subarray(count)]
}

export function meanOf([white, black]: readonly [Cells, Cells]): Cells {
  return white.map((value, at) => (value + (black[at] ?? Number.NaN)) / 2)
}

/** A Gaussian blur, of `sigma` cells, that neither uses nor fills the cells without a value. */
export function blurCells(cells: Cells, { columns, rows }: Lattice, sigma: number): Cells {
  if (sigma === 0) return cells

  const reach = Math.ceil(2.5 * sigma)
  const kernel = Float64Array.from({ length: reach + 1 }, (_, i) =>
    Math.exp(-0.5 * (i / sigma) ** 2),
  )

  function blurAlong(source: Cells, stride: number, length: number): Cells {
    return source.map((own, at) => {
      if (Number.isNaN(own)) return own
      const position = Math.floor(at / stride) % length
      const last = Math.min(reach, length - 1 - position)
      let sum = 0
      let total = 0

      for (let i = -Math.min(reach, position); i <= last; i++) {
        const value = source[at + i * stride] ?? Number.NaN
        if (Number.isNaN(value)) continue
        const weight = kernel[Math.abs(i)] ?? 0
        sum += value * weight
        total += weight
      }
      return sum / total
    })
  }
  return blurAlong(blurAlong(cells, 1, columns), columns, rows)
}

/** The pixels that can touch the lattice. */
function windowOn(frame: Placed, { columns, rows, pitch }: Lattice, centre: Point) {
  const corners = [-1, 1].flatMap((across) =>
    [-1, 1].map((down) => {
      const x = centre.x + (across * (columns + 1) * pitch) / 2
      const y = centre.y + (down * (rows + 1) * pitch) / 2
      return stageToPixel(frame.geometry, { x, y })
    }),
  )
  const xs = corners.map(({ x }) => x)
  const ys = corners.map(({ y }) => y)

  return {
    left: Math.max(Math.floor(Math.min(...xs)), 0),
    right: Math.min(Math.ceil(Math.max(...xs)), frame.width - 1),
    top: Math.max(Math.floor(Math.min(...ys)), 0),
    bottom: Math.min(Math.ceil(Math.max(...ys)), frame.height - 1),
  }
}

/** A hot or dead pixel lies far beyond all four of its neighbours. It takes their middle value. */
function withoutSpike(pixels: Pixels, width: number, at: number): number {
  const value = pixels[at] ?? Number.NaN
  const left = pixels[at - 1] ?? pixels[at + 1] ?? value
  const right = pixels[at + 1] ?? left
  const above = pixels[at - width] ?? left
  const below = pixels[at + width] ?? left

  const low = Math.min(left, right, above, below)
  const high = Math.max(left, right, above, below)
  const room = 8 * (high - low)
  return value > high + room || value < low - room ? (low + high) / 2 : value
}
