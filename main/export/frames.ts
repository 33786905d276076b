/** Each frame as an OME-TIFF, and a list of them all. */
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { centrePixelOf, pixelSizeOf, pixelToStage } from '../../common/frames/geometry.ts'
import { type Cell, csvHeader, csvLine } from '../../common/text/csv.ts'
import type { FrameRecord } from '../store/records.ts'
import { FRAME_LIST_FILE, frameFile } from './file-names.ts'
import { annotationsOf } from './ome-xml.ts'
import type { Snapshot } from './snapshot.ts'
import { writeOmeTiff } from './stacks/ome-tiff.ts'
import { stackOfOne } from './stacks/stack.ts'
import { writeText } from './text-file.ts'

const HEADINGS = [
  ...['frame', 'file', 'run', 'time', 'source', 'width (px)', 'height (px)', 'dtype', 'channels'],
  ...['centre x', 'centre y', 'pixel width', 'pixel height', 'unit', 'labels'],
  ...['role', 'index', 'problem'],
]

export async function writeFrames(snapshot: Snapshot, folder: string): Promise<void> {
  for (const frame of snapshot.frames()) {
    const file = frameFile(frame.id)
    const path = join(folder, file)
    await writeOmeTiff(stackOfOne(frame), snapshot, path, () => annotationsOf(frame, snapshot))

    if (snapshot.damaged.has(frame.id)) await rm(path, { force: true })
    else snapshot.written.set(frame.id, file)
  }
}

export async function writeFrameList(snapshot: Snapshot, folder: string): Promise<void> {
  if (snapshot.frameIds.length > 0) await writeText(join(folder, FRAME_LIST_FILE), lines(snapshot))
}

function* lines(snapshot: Snapshot): Generator<string> {
  yield csvHeader(HEADINGS)
  for (const frame of snapshot.frames()) yield csvLine(cellsOf(frame, snapshot))
}

function cellsOf(frame: FrameRecord, { written, damaged }: Snapshot): Cell[] {
  const { id, run, at, source, width, height, dtype, channels, geometry, labels } = frame
  const centre = geometry && pixelToStage(geometry, centrePixelOf(frame))
  const pixel = geometry && pixelSizeOf(geometry)

  return [
    ...[id, written.get(id), run, new Date(at).toISOString(), source],
    ...[width, height, dtype, channels.join(', ')],
    ...[centre?.x, centre?.y, pixel?.x, pixel?.y, geometry?.unit, JSON.stringify(labels)],
    ...[frame.role, JSON.stringify(frame.index), damaged.get(id)],
  ]
}
