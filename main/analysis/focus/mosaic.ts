/** A colour camera's raw frame repeats a tile of 2 x 2 filters, which looks like the finest detail. */
import type { Plane } from '../fft.ts'

/** In standard errors. */
const CLEAR = 6

/** Odd and even lines of any sensor differ a little. Filters differ in more of the tiles than this. */
const LEAST_LEAD = 0.25

/**
 * Whether a tile's diagonals differ in the same way all over the frame, as green does from red and
 * blue. Or else red from blue, whose mean may happen to be that of green.
 */
export function isMosaic(plane: Plane): boolean {
  const diagonal = leadOf(plane, (a, b, c, d) => a + d - b - c)
  return diagonal > LEAST_LEAD || Math.min(leadOf(plane, byColumn), leadOf(plane, byRow)) > 0.5
}

const byColumn = (a: number, b: number, c: number, d: number) => a + c - b - d
const byRow = (a: number, b: number, c: number, d: number) => a + b - c - d

/** The mean of each tile. */
export function binned(plane: Plane): Plane {
  return mapTiles(plane, (a, b, c, d) => (a + b + c + d) / 4)
}

/** Takes a tile's pixels row by row. */
type OfTile = (a: number, b: number, c: number, d: number) => number

/** From 0 to 1: by what share of the tiles one sign of a difference outvotes the other. */
function leadOf(plane: Plane, difference: OfTile): number {
  // A slope gives the same difference in a tile that begins a pixel on, and filters the opposite.
  const moved = difference === byRow ? plane.width : 1
  const here = mapTiles(plane, difference).values
  const next = mapTiles({ ...plane, values: plane.values.subarray(moved) }, difference).values

  const votes = here.map((value, index) => Math.sign(value - Number(next[index])) || 0)
  const lead = Math.abs(votes.reduce((sum, vote) => sum + vote, 0))
  return lead > CLEAR * Math.sqrt(votes.length) ? lead / votes.length : 0
}

function mapTiles({ width, height, values }: Plane, of: OfTile): Plane {
  const [across, down] = [width >> 1, height >> 1]
  const at = (index: number) => Number(values[index])
  const tiles = new Float32Array(across * down).map((_, index) => {
    const corner = 2 * (Math.floor(index / across) * width + (index % across))
    return of(at(corner), at(corner + 1), at(corner + width), at(corner + width + 1))
  })
  return { width: across, height: down, values: tiles }
}

/** A line through a mosaic has two filters in turn. Gives the mean of each pair, or null for any other line. */
export function binnedLine(values: readonly number[]): number[] | null {
  const at = (index: number) => Number(values[index])
  const votes = values.map((value, index) => {
    return (-1) ** index * Math.sign(2 * value - at(index - 1) - at(index + 1)) || 0
  })
  const lead = Math.abs(votes.reduce((sum, vote) => sum + vote, 0))
  if (lead <= CLEAR * Math.sqrt(votes.length)) return null

  return Array.from({ length: values.length >> 1 }, (_, i) => (at(2 * i) + at(2 * i + 1)) / 2)
}
