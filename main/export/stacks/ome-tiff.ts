/**
 * A stack as one OME-TIFF. To the schema, a plane is missing if it has no `TiffData`. Bio-Formats then
 * sets all `TiffData` aside and takes the pages in order, so a missing plane still has its page.
 */
import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import type { Point } from '../../../common/frames/frame.ts'
import { planeBytesOf } from '../../store/frame-table.ts'
import { pixelMicrometres } from '../conditions.ts'
import { TiffFile } from '../formats/tiff.ts'
import { type Annotations, omeXml } from '../ome-xml.ts'
import type { Snapshot } from '../snapshot.ts'
import { blankOf, readPlanes } from './planes.ts'
import { isPresent, type Slot, type Stack } from './stack.ts'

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
    const offsetOf = await writePixels(stack, snapshot, file)
    const { width, height, dtype } = stack.first

    const description = omeXml(stack, snapshot, annotate())
    const pages = stack.slots.map((slot) => [{ width, height, offsets: [offsetOf(slot)] }])
    await file.finish({ dtype, pages, description, pixelsPerCm: pixelsPerCm(stack) })
  } finally {
    await file.close()
  }
}

/** The planes lie in order, so that a reader can map them. All the missing ones share one blank. */
async function writePixels(stack: Stack, snapshot: Snapshot, file: TiffFile) {
  const { first, slots } = stack
  const reserve = () => file.reserve(planeBytesOf(first))
  const offsets = new Map<Slot, number>(slots.filter(isPresent).map((slot) => [slot, reserve()]))
  await readPlanes(stack, snapshot, (slot, bytes) => file.write(bytes, Number(offsets.get(slot))))

  const blank = slots.every(isPresent) ? undefined : reserve()
  if (blank) await file.write(blankOf(first, first.width * first.height), blank)
  return (slot: Slot) => Number(isPresent(slot) ? offsets.get(slot) : blank)
}

function pixelsPerCm({ first }: Stack): Point | undefined {
  const size = pixelMicrometres(first)
  return size && { x: MICROMETRES_IN_CM / size.x, y: MICROMETRES_IN_CM / (size.y || size.x) }
}
