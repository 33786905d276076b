/** Whether frames can fit on the database's disk. */
import { InputError } from '../../common/errors.ts'
import { pixelArrays } from '../../common/frames/frame.ts'
import { formatBytes } from '../../common/text/format-bytes.ts'
import { freeBytesFor } from '../store/free-space.ts'
import type { FrameRecord } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import type { SeriesPlan } from './tool.ts'

const FRAMES_SEARCHED = 10_000

/** About what a frame's rows take in the database. */
const ROW_BYTES = 1000

/** What its driver doesn't tell is taken from the imager's last frame, or else as the least. */
export function checkRoom(store: Store, series: SeriesPlan): Promise<void> {
  const last = lastFrameOf(store, series.source)
  const { pixels = last ? last.width * last.height : 0 } = series
  const { bytesPerPixel = last ? bytesPerPixelOf(last) : 1 } = series
  return checkRoomFor(store, 'The series', series.count * (pixels * bytesPerPixel + ROW_BYTES))
}

/** A series's first frame tells for certain how large the others are. */
export function checkRoomForRest(store: Store, first: FrameRecord, count: number): Promise<void> {
  const bytes = first.width * first.height * bytesPerPixelOf(first)
  return checkRoomFor(store, 'The rest of the series', count * (bytes + ROW_BYTES))
}

async function checkRoomFor(store: Store, what: string, bytes: number): Promise<void> {
  const free = await freeBytesFor(store.file)
  if (bytes > free) throw new InputError(describeShortage(store, what, bytes, free))
}

export function describeShortage({ file }: Store, what: string, bytes: number, free: number) {
  const [needed, left] = [formatBytes(bytes, 3), formatBytes(free, 3)]
  return `${what} needs at least ${needed}, and the disk of ${file} has ${left} free.`
}

export function bytesPerPixelOf({ channels, dtype }: FrameRecord): number {
  return channels.length * pixelArrays[dtype].BYTES_PER_ELEMENT
}

export function lastFrameOf(store: Store, source: string, isLine = false) {
  return store.frames.first(
    `id > (SELECT max(id) FROM frames) - ? AND source = ? AND run IS NOT NULL AND (height = 1) = ?
     ORDER BY id DESC`,
    FRAMES_SEARCHED,
    source,
    Number(isLine),
  )
}
