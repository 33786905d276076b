/** A pyramid's pieces are its frame's planes: by channel, then by level, and then row by row. */
import { InputError } from '../../common/errors.ts'
import {
  MAX_FRAME_BYTES,
  MAX_FRAME_PIXELS,
  type Pixels,
  pixelArrays,
} from '../../common/frames/frame.ts'
import {
  countLevels,
  countPieces,
  gridAt,
  type PaintedPiece,
  type Piece,
  type Pyramid,
} from '../../common/frames/pyramid.ts'
import type { Plane } from './pixel-files.ts'
import type { FrameRecord } from './records.ts'
import { writeInGroups } from './write-in-groups.ts'

type Shape = Pick<FrameRecord, 'width' | 'height'>

export function planeOfPiece(shape: Shape, channel: number, { level, column, row }: Piece): number {
  const before = channel * countPieces(shape) + countPieces(shape, level)
  return before + row * gridAt(shape, level).columns + column
}

/** Resolves with its planes, in order, and with the setting by which it is known for a pyramid. */
export async function writePyramid(pyramid: Pyramid, append: (pixels: Pixels) => Promise<Plane[]>) {
  const planes: Plane[] = []

  await writeInGroups<PaintedPiece, void>(pyramid.pieces, {
    bytesOf: ({ pixels }) => pixels.byteLength,
    async write(piece) {
      const [plane] = await append(piece.pixels)
      if (plane) planes[planeOfPiece(pyramid, piece.channel, piece)] = plane
    },
    commit() {},
  })
  return { planes, settings: { pyramidLevels: countLevels(pyramid) } }
}

export function isLoadable({ width, height, dtype }: Pick<FrameRecord, keyof Shape | 'dtype'>) {
  const pixels = width * height
  const bytes = pixels * pixelArrays[dtype].BYTES_PER_ELEMENT
  return pixels <= MAX_FRAME_PIXELS && bytes <= MAX_FRAME_BYTES
}

export function checkLoadable(frame: FrameRecord, size: Shape = frame): void {
  if (isLoadable({ ...frame, ...size })) return

  throw new InputError(
    `${size.width} x ${size.height} pixels of the mosaic in frame ${frame.id} are too many to take ` +
      'at once. Take a part with image.crop, or export it.',
  )
}
