/**
 * A stack as one OME-TIFF. To the schema, a plane is missing if it has no `TiffData`. Bio-Formats then
 * sets all `TiffData` aside and takes the pages in order, so a missing plane still has its page.
 */
import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import type { Point } from '../../../common/frames/frame.ts'
import type { Piece } from '../../../common/frames/pyramid.ts'
import { pixelMicrometres } from '../conditions.ts'
import { type Raster, TiffFile } from '../formats/tiff.ts'
import { type Annotations, omeXml } from '../ome-xml.ts'
import type { Snapshot } from '../snapshot.ts'
import { blankPiece, readPlanes } from './planes.ts'
import { isPresent, piecesOf, type Slot, type Stack } from './stack.ts'

/** It is asked once the pixels have been read, and so once all that is missing is known. */
export type Annotate = () => Annotations

const MICROMETRES_IN_CM = 1e4

export async function writeOmeTiff(
  stack: Stack,
  snapshot: Snapshot,
  path: string,
  annotate: Annotate,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  const file = await TiffFile.create(path)
  try {
    const pages = await writePixels(stack, snapshot, file)
    const description = omeXml(stack, snapshot, annotate())
    await file.finish({
      dtype: stack.first.dtype,
      pages,
      description,
      pixelsPerCm: pixelsPerCm(stack),
    })
  } finally {
    await file.close()
  }
}

/** The planes lie in order, so that a reader can map them. All that is missing shares one blank. */
async function writePixels(stack: Stack, snapshot: Snapshot, file: TiffFile): Promise<Raster[][]> {
  const offsets = new Map<string, number>()
  const keyOf = ({ t, c, z }: Slot, { level, column, row }: Piece) =>
    [t, c, z, level, column, row].join()
  await readPlanes(stack, snapshot, async (slot, piece, bytes) => {
    offsets.set(keyOf(slot, piece), await file.append(bytes))
  })

  const levels = stack.resolutions.map((size, level) => ({ size, pieces: piecesOf(stack, level) }))
  const expected = stack.slots.length * levels.reduce((sum, { pieces }) => sum + pieces.length, 0)
  const isWhole = offsets.size === expected
  const blank = isWhole ? 0 : await file.append(blankPiece(stack))

  return stack.slots.map((slot) => {
    const offsetOf = (piece: Piece) => (isPresent(slot) && offsets.get(keyOf(slot, piece))) || blank
    return levels.map(({ size, pieces }) => ({ ...size, offsets: pieces.map(offsetOf) }))
  })
}

function pixelsPerCm({ first }: Stack): Point | undefined {
  const size = pixelMicrometres(first)
  return size && { x: MICROMETRES_IN_CM / size.x, y: MICROMETRES_IN_CM / (size.y || size.x) }
}
