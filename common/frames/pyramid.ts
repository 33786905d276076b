/**
 * A large mosaic is kept as square pieces, at its own scale and then at a half, a quarter and so on,
 * until one piece holds it all. Pieces at the right and the bottom are filled out with blanks.
 */
import {
  type DType,
  type FrameShape,
  type Geometry,
  type Pixels,
  type Point,
  pixelArrays,
} from './frame.ts'
import { pixelToStage } from './geometry.ts'
import type { Patch } from './thin.ts'

export const PIECE_SIDE = 512

/** No picture of a whole frame shows more pixels than this along a side. */
export const OVERVIEW_SIDE = 2048

type Size = Pick<FrameShape, 'width' | 'height'>

/** (x, y) is its first pixel. */
export type Region = Point & Size

export type Piece = { readonly level: number; readonly column: number; readonly row: number }

/** `channel` counts from 0. */
export type PaintedPiece = Piece & { readonly channel: number; readonly pixels: Pixels }

/** A frame that is never whole in memory. Its pieces may come in any order. */
export type Pyramid = FrameShape & {
  readonly dtype: DType
  readonly channels: readonly string[]
  readonly pieces: AsyncIterable<PaintedPiece>
}

export function isPyramid(frame: { readonly settings: object }): boolean {
  return 'pyramidLevels' in frame.settings
}

export function countLevels({ width, height }: Size): number {
  return 1 + Math.max(0, Math.ceil(Math.log2(Math.max(width, height) / PIECE_SIDE)))
}

/** The finest level with no side longer than this. */
export function levelWithin(size: Size, side: number): number {
  const level = Math.ceil(Math.log2(Math.max(size.width, size.height) / side))
  return Math.min(Math.max(level, 0), countLevels(size) - 1)
}

export function sizeAt({ width, height }: Size, level: number): Size {
  return { width: Math.ceil(width / 2 ** level), height: Math.ceil(height / 2 ** level) }
}

/** Each of its pixels lies amid those that it is the mean of. */
export function geometryAt(geometry: Geometry, level: number): Geometry {
  const scale = 2 ** level
  const scaled = ({ x, y }: Point) => ({ x: x * scale, y: y * scale })
  return {
    unit: geometry.unit,
    origin: pixelToStage(geometry, { x: (scale - 1) / 2, y: (scale - 1) / 2 }),
    perColumn: scaled(geometry.perColumn),
    perRow: scaled(geometry.perRow),
  }
}

export function gridAt(size: Size, level: number) {
  const { width, height } = sizeAt(size, level)
  return { columns: Math.ceil(width / PIECE_SIDE), rows: Math.ceil(height / PIECE_SIDE) }
}

export function hasPiece(size: Size, { level, column, row }: Piece): boolean {
  const { columns, rows } = gridAt(size, level)
  return level < countLevels(size) && column < columns && row < rows
}

/** Those that a region touches, row by row. The region is in the level's own pixels. */
export function piecesIn(region: Region, level: number): Piece[] {
  const along = (start: number, length: number) => {
    const first = Math.floor(start / PIECE_SIDE)
    const count = Math.ceil((start + length) / PIECE_SIDE) - first
    return Array.from({ length: count }, (_, index) => first + index)
  }
  const columns = along(region.x, region.width)
  return along(region.y, region.height).flatMap((row) => {
    return columns.map((column) => ({ level, column, row }))
  })
}

export function piecesAt(size: Size, level: number): Piece[] {
  return piecesIn({ x: 0, y: 0, ...sizeAt(size, level) }, level)
}

/** Of one channel, in the levels finer than this one. By default, in all. */
export function countPieces(size: Size, beforeLevel = countLevels(size)): number {
  const grids = Array.from({ length: beforeLevel }, (_, level) => gridAt(size, level))
  return grids.reduce((sum, { columns, rows }) => sum + columns * rows, 0)
}

/** What it covers, in the frame's own pixels. */
export function patchOfPiece({ level, column, row }: Piece): Patch {
  const side = PIECE_SIDE * 2 ** level
  return { x: column * side, y: row * side, width: side, height: side, stride: 2 ** level }
}

/** What a viewer holds of all of it. */
export function overviewPatchOf(size: Size): Patch {
  const level = levelWithin(size, OVERVIEW_SIDE)
  const { width, height } = sizeAt(size, level)
  return { x: 0, y: 0, width: width << level, height: height << level, stride: 2 ** level }
}

/** Where there is no tile, a mosaic has NaN if its type allows, and otherwise 0. */
export function blankPixels(dtype: DType, length: number): Pixels {
  const pixels = new pixelArrays[dtype](length)
  return dtype.startsWith('float') ? pixels.fill(Number.NaN) : pixels
}

/** Copies what a piece has of a region of its level. */
export function paste(piece: Piece, pixels: Pixels, region: Region, into: Pixels): void {
  const [x, y] = [piece.column * PIECE_SIDE, piece.row * PIECE_SIDE]
  const left = Math.max(x, region.x)
  const length = Math.min(x + PIECE_SIDE, region.x + region.width) - left
  const bottom = Math.min(y + PIECE_SIDE, region.y + region.height)

  for (let row = Math.max(y, region.y); row < bottom; row++) {
    const from = (row - y) * PIECE_SIDE + left - x
    into.set(
      pixels.subarray(from, from + length),
      (row - region.y) * region.width + left - region.x,
    )
  }
}
