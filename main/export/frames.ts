/** Each frame as an OME-TIFF, and a list of them all. */
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Point } from '../../common/frames/frame.ts'
import { centrePixelOf, pixelSizeOf, pixelToStage } from '../../common/frames/geometry.ts'
import { convertLength, isLengthUnit } from '../../common/frames/units.ts'
import { DamagedFrame } from '../store/pixel-files.ts'
import type { FrameRecord } from '../store/records.ts'
import { FRAME_LIST_FILE, frameFile } from './file-names.ts'
import { type Cell, csvHeader, csvLine } from './formats/csv.ts'
import { tiffHead } from './formats/tiff.ts'
import { omeXml } from './ome-xml.ts'
import type { Snapshot } from './snapshot.ts'
import { writeText } from './text-file.ts'

const HEADINGS = [
  ...['frame', 'file', 'run', 'time', 'source', 'width (px)', 'height (px)', 'dtype', 'channels'],
  ...['centre x', 'centre y', 'pixel width', 'pixel height', 'unit', 'labels'],
  ...['role', 'index', 'problem'],
]

export async function writeFrames(snapshot: Snapshot, folder: string): Promise<void> {
  if (snapshot.frameIds.length === 0) return

  for (const frame of snapshot.frames()) {
    const file = join(folder, frameFile(frame.id))
    await mkdir(dirname(file), { recursive: true })
    try {
      await writeFile(file, omeTiff(frame, snapshot), { flag: 'wx', flush: true })
    } catch (error) {
      if (!(error instanceof DamagedFrame)) throw error
      snapshot.damaged.set(frame.id, error.message)
      await rm(file)
    }
  }
  await writeText(join(folder, FRAME_LIST_FILE), listLines(snapshot))
}

async function* omeTiff(frame: FrameRecord, snapshot: Snapshot): AsyncGenerator<Uint8Array> {
  const [pages, description] = [frame.channels.length, omeXml(frame, snapshot)]
  yield tiffHead({ ...frame, pages, description, pixelsPerCm: pixelsPerCm(frame) })
  for (const channel of frame.channels.keys()) yield await snapshot.plane(frame, channel)
}

function pixelsPerCm({ geometry }: FrameRecord): Point | undefined {
  if (!geometry || !isLengthUnit(geometry.unit)) return undefined

  const { x, y } = pixelSizeOf(geometry)
  const cm = convertLength(10, 'mm', geometry.unit)
  return { x: cm / x, y: cm / (y || x) }
}

function* listLines(snapshot: Snapshot): Generator<string> {
  yield csvHeader(HEADINGS)
  for (const frame of snapshot.frames())
    yield csvLine(cellsOf(frame, snapshot.damaged.get(frame.id)))
}

function cellsOf(frame: FrameRecord, problem: string | undefined): Cell[] {
  const { id, run, at, source, width, height, dtype, channels, geometry, labels } = frame
  const centre = geometry && pixelToStage(geometry, centrePixelOf(frame))
  const pixel = geometry && pixelSizeOf(geometry)

  return [
    ...[id, problem ? null : frameFile(id), run, new Date(at).toISOString(), source],
    ...[width, height, dtype, channels.join(', ')],
    ...[centre?.x, centre?.y, pixel?.x, pixel?.y, geometry?.unit, JSON.stringify(labels)],
    ...[frame.role, JSON.stringify(frame.index), problem],
  ]
}
