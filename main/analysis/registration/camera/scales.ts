/** Two frames' detail, an octave at a time, so that each place at each scale can have its own weight. */
import type { Point } from '../../../../common/frames/frame.ts'
import { clamp, dot } from '../../../../common/numbers.ts'
import type { Plane, Size } from '../../fft.ts'
import { both, boxBlurred, emptyPlane, mapped, type Pair } from '../plane.ts'
import { UNMOVED } from './pixel-pattern.ts'

export type Scale = {
  readonly detail: Pair
  /** The side of the cells in which this scale is judged, in pixels. */
  readonly cell: number
  /** For each cell, how unlike the frames are there: 0 for what is fixed to the camera. */
  readonly change: Plane
}

const WIDEST_BLUR = 16

/** By how much the frames' ratio of contrast may differ from place to place. */
const UNEVEN_GAIN = 1.3

/** They add up to the frames without their shading. */
export function scalesOf(pair: Pair): Scale[] {
  const widest = Math.min(WIDEST_BLUR, pair[0].width / 6, pair[0].height / 6)
  const scales: Scale[] = []

  for (let radius = 1, finer = pair; radius <= widest; radius *= 2) {
    const coarser = both(finer, (plane) => boxBlurred(plane, radius))
    const detail = [minus(finer[0], coarser[0]), minus(finer[1], coarser[1])] as const
    const cell = Math.max(2, radius)
    scales.push({ detail, cell, change: unlikeness(detail, cell) })
    finer = coarser
  }
  return scales
}

/** Adds the scales up again. The weights are for the first frame's cells, and move by `offset` in the second. */
export function recombined(
  scales: readonly Scale[],
  size: Size,
  offset: Point,
  weightsOf: (scale: Scale) => Plane,
): Pair {
  const pair = [emptyPlane(size), emptyPlane(size)] as const
  for (const scale of scales) {
    const weights = weightsOf(scale)
    const inFirst = resampled(weights, size, scale.cell, UNMOVED)
    const back = { x: -offset.x, y: -offset.y }
    const inSecond = offset === UNMOVED ? inFirst : resampled(weights, size, scale.cell, back)
    addProducts(pair[0], scale.detail[0], inFirst)
    addProducts(pair[1], scale.detail[1], inSecond)
  }
  return pair
}

/** For each cell, 1 less the correlation of two planes over it and its eight neighbours. */
export function unlikeness([a, b]: Pair, cell: number): Plane {
  const products = localSums(a, b, cell)
  const [ofA, ofB] = [localSums(a, a, cell).values, localSums(b, b, cell).values]
  const usual = Math.sqrt(dot(a.values, a.values) / dot(b.values, b.values)) || 1

  return mapped(products, (product, at) => {
    const [powerA, powerB] = [ofA[at] ?? 0, ofB[at] ?? 0]
    const gain = clamp(Math.sqrt(powerA / powerB) || 1, usual / UNEVEN_GAIN, usual * UNEVEN_GAIN)
    return clamp(1 - (2 * gain * product) / (powerA + gain ** 2 * powerB + 1e-9) || 1, 1e-4, 1)
  })
}

/** A plane of `size`, whose pixel p is interpolated at p + `shift` from cells of `cell` pixels. */
export function resampled(cells: Plane, size: Size, cell: number, shift: Point): Plane {
  const { width, height, values } = cells
  const placeOf = (pixel: number, by: number, count: number) =>
    clamp((pixel + by + 0.5) / cell - 0.5, 0, count - 1.001)
  const columns = new Float64Array(size.width).map((_, x) => placeOf(x, shift.x, width))
  const result = emptyPlane(size)
  const line = new Float32Array(width)

  for (let y = 0, to = 0; y < size.height; y++) {
    const row = placeOf(y, shift.y, height)
    const down = row - Math.floor(row)
    for (let x = 0, at = Math.floor(row) * width; x < width; x++, at++) {
      line[x] = (1 - down) * (values[at] ?? 0) + down * (values[at + width] ?? 0)
    }
    for (let x = 0; x < size.width; x++, to++) {
      const left = (columns[x] ?? 0) | 0
      const across = (columns[x] ?? 0) - left
      result.values[to] = (1 - across) * (line[left] ?? 0) + across * (line[left + 1] ?? 0)
    }
  }
  return result
}

export function minus(a: Plane, b: Plane): Plane {
  const result = emptyPlane(a)
  for (let at = 0; at < a.values.length; at++) {
    result.values[at] = (a.values[at] ?? 0) - (b.values[at] ?? 0)
  }
  return result
}

function addProducts({ values: sums }: Plane, { values: a }: Plane, { values: b }: Plane): void {
  for (let at = 0; at < sums.length; at++) sums[at] = (sums[at] ?? 0) + (a[at] ?? 0) * (b[at] ?? 0)
}

/** The sum of a x b over each cell and its neighbours. */
function localSums(a: Plane, b: Plane, cell: number): Plane {
  const size = { width: Math.ceil(a.width / cell), height: Math.ceil(a.height / cell) }
  const { width } = size
  const cells = emptyPlane(size).values
  for (let y = 0, at = 0; y < a.height; y++) {
    const rowEnd = at + a.width
    for (let to = Math.floor(y / cell) * width; at < rowEnd; to++) {
      let sum = cells[to] ?? 0
      for (const end = Math.min(at + cell, rowEnd); at < end; at++) {
        sum += (a.values[at] ?? 0) * (b.values[at] ?? 0)
      }
      cells[to] = sum
    }
  }

  const sums = emptyPlane(size)
  const line = new Float32Array(width + 2)
  for (let first = 0; first < cells.length; first += width) {
    const above = first > 0 ? first - width : first
    const below = first + width < cells.length ? first + width : first
    for (let x = 0; x < width; x++) {
      line[x + 1] = (cells[above + x] ?? 0) + (cells[first + x] ?? 0) + (cells[below + x] ?? 0)
    }
    for (let x = 0; x < width; x++) {
      sums.values[first + x] = (line[x] ?? 0) + (line[x + 1] ?? 0) + (line[x + 2] ?? 0)
    }
  }
  return sums
}
