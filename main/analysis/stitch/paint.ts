/** One channel of a mosaic as the pieces of a pyramid, with only a few of them in memory. */
import type { DType, Pixels } from '../../../common/frames/frame.ts'
import {
  blankPixels,
  countLevels,
  gridAt,
  PIECE_SIDE,
  type Piece,
  patchOfPiece,
  sizeAt,
} from '../../../common/frames/pyramid.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { blend, halveInto } from './blend.ts'
import { inLanes, type Lane } from './lanes.ts'
import { type Box, boxOf, intersects, type Loaded, type Placed } from './layout.ts'
import type { Shading } from './shading.ts'

/** Its first pixel is (0, 0) among the placed tiles. */
export type Canvas = { readonly width: number; readonly height: number; readonly dtype: DType }

type Painted = Piece & { readonly pixels: Pixels }

/** A worker paints a piece of this level with all those below it, which is about one large tile. */
const BLOCK_LEVEL = 2

const paintOffThread = offThread(import.meta.url, paintBlock)

export async function* paint(
  canvas: Canvas,
  placed: readonly Placed[],
  lanes: readonly Lane[],
  shading: Shading | null,
): AsyncGenerator<Painted> {
  const top = { level: countLevels(canvas) - 1, column: 0, row: 0 }
  const blocks = inLanes(lanes, below(canvas, top, BLOCK_LEVEL), async (block, lane) => {
    const box = boxOfPiece(block)
    const tiles = await lane.load(placed.filter((each) => intersects(boxOf(each), box)))
    return paintOffThread(canvas, block, tiles, shading)
  })

  /** Yields all below a piece, and then that piece. */
  async function* upTo(piece: Piece): AsyncGenerator<Painted, Painted | undefined> {
    if (piece.level <= BLOCK_LEVEL) {
      const painted: Painted[] = (await blocks.next()).value
      yield* painted
      return painted.at(-1)
    }

    const quarters = []
    for (const quarter of quartersOf(canvas, piece)) quarters.push(yield* upTo(quarter))
    const joined = join(canvas, piece, quarters)
    yield joined
    return joined
  }

  yield* upTo(top)
}

/** Its own piece comes last. */
export function paintBlock(
  canvas: Canvas,
  piece: Piece,
  tiles: readonly Loaded[],
  shading: Shading | null,
): Painted[] {
  if (piece.level === 0) {
    return [{ ...piece, pixels: blend(tiles, boxOfPiece(piece), canvas.dtype, shading) }]
  }

  const parts = quartersOf(canvas, piece).map((each) => paintBlock(canvas, each, tiles, shading))
  const quarters = parts.map((part) => part.at(-1))
  return [...parts.flat(), join(canvas, piece, quarters)]
}

function join(canvas: Canvas, piece: Piece, quarters: readonly (Painted | undefined)[]): Painted {
  const pixels = blankPixels(canvas.dtype, PIECE_SIDE ** 2)
  const whole = sizeAt(canvas, piece.level - 1)

  for (const { column, row, pixels: quarter } of quarters.filter((each) => each !== undefined)) {
    const width = Math.min(PIECE_SIDE, whole.width - column * PIECE_SIDE)
    const height = Math.min(PIECE_SIDE, whole.height - row * PIECE_SIDE)
    halveInto(pixels, { x: column % 2, y: row % 2 }, quarter, { width, height })
  }
  return { ...piece, pixels }
}

/** The pieces of `level` that lie below one, with neighbours together. */
function below(canvas: Canvas, piece: Piece, level: number): Piece[] {
  if (piece.level <= level) return [piece]
  return quartersOf(canvas, piece).flatMap((quarter) => below(canvas, quarter, level))
}

function quartersOf(canvas: Canvas, { level, column, row }: Piece): Piece[] {
  const { columns, rows } = gridAt(canvas, level - 1)
  return [0, 1, 2, 3]
    .map((at) => ({ level: level - 1, column: 2 * column + (at % 2), row: 2 * row + (at >> 1) }))
    .filter((quarter) => quarter.column < columns && quarter.row < rows)
}

function boxOfPiece(piece: Piece): Box {
  const { x, y, width, height } = patchOfPiece(piece)
  return { left: x, top: y, right: x + width, bottom: y + height }
}
