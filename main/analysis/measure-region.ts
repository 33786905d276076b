import { InputError } from '../../common/errors.ts'
import type { FrameShape, Pixels } from '../../common/frames/frame.ts'
import { PIXEL_GEOMETRY, pixelToStage } from '../../common/frames/geometry.ts'
import {
  columnsWithin,
  figuresOf,
  NO_PIXELS,
  type Region,
  tallyOf,
  together,
} from '../../common/frames/region.ts'
import { addRows, noTop, saturationFrom, type Top } from '../../common/frames/saturation.ts'
import { offThread } from '../../common/worker/off-thread.ts'
import { piecesOf, type Readable } from './pieces.ts'

const tallyOffThread = offThread(import.meta.url, tallyPiece)

/** Of the whole image, if no region is given. */
export async function measureRegion(image: Readable, signal: AbortSignal, region?: Region) {
  const whole = image.geometry ?? PIXEL_GEOMETRY
  const pieces = piecesOf(image)
    .map(({ box }) => {
      const geometry = { ...whole, origin: pixelToStage(whole, { x: box.left, y: box.top }) }
      return { ...box, geometry }
    })
    .filter((piece) => !region || meets(piece, region))
  if (pieces.length === 0) throw new InputError('The region holds no pixel of the image.')

  let [total, top] = [NO_PIXELS, noTop()]
  for (const piece of pieces) {
    signal.throwIfAborted()
    const seen = await tallyOffThread(await image.read(piece), piece, top, region)
    total = together(total, seen.tally)
    top = seen.top
  }
  return figuresOf(total, saturationFrom(top, image.dtype, null).level)
}

/** What lies around the region helps to tell the value at which the camera clips. */
export function tallyPiece(pixels: Pixels, shape: FrameShape, top: Top, region?: Region) {
  addRows(top, pixels, shape.width)
  return { top, tally: tallyOf(pixels, shape, region) }
}

function meets(shape: FrameShape, region: Region): boolean {
  return Array.from({ length: shape.height }, (_, row) => columnsWithin(shape, region, row)).some(
    ([first, end]) => end > first,
  )
}
