/** An image is worked through a piece at a time, so that a mosaic needs no more memory than a frame. */
import type { DType, FrameShape, Pixels } from '../../common/frames/frame.ts'
import type { Size } from './fft.ts'
import type { Box } from './registration/plane.ts'

/** One channel of an image. */
export type Readable = FrameShape & {
  readonly dtype: DType
  read(box: Box): Promise<Pixels>
}

/** `own` is its share of the image, and `box` that with a margin. */
export type Piece = { readonly own: Box; readonly box: Box }

/** A camera's usual frame is one piece. */
const LONGEST_SIDE = 2560

/** Row by row. */
export function piecesOf({ width, height }: Size, margin = 0): Piece[] {
  return spansOf(height, margin).flatMap((down) => {
    return spansOf(width, margin).map((across) => ({
      own: boxOf(across.own, down.own),
      box: boxOf(across.wide, down.wide),
    }))
  })
}

type Span = readonly [first: number, end: number]

function spansOf(length: number, margin: number): { own: Span; wide: Span }[] {
  const most = Math.max(LONGEST_SIDE - 2 * margin, margin)
  const count = length <= LONGEST_SIDE ? 1 : Math.ceil(length / most)

  return Array.from({ length: count }, (_, i) => {
    const own = [Math.round((i * length) / count), Math.round(((i + 1) * length) / count)] as const
    return { own, wide: [Math.max(own[0] - margin, 0), Math.min(own[1] + margin, length)] }
  })
}

function boxOf([left, right]: Span, [top, bottom]: Span): Box {
  return { left, top, width: right - left, height: bottom - top }
}
