/** A baseline TIFF: little-endian, uncompressed, and with one grey page for each channel. */
import { type DType, type Point, pixelArrays } from '../../../common/frames/frame.ts'

export type TiffLayout = {
  readonly width: number
  readonly height: number
  readonly dtype: DType
  readonly pages: number
  /** In ASCII. */
  readonly description: string
  readonly pixelsPerCm?: Point
}

const [ASCII, SHORT, LONG, RATIONAL] = [2, 3, 4, 5]

/** `value` is an offset into the file where the values take more than four bytes. */
type Entry = readonly [tag: number, type: number, value: number, count?: number]

const HEADER_BYTES = 8
const ENTRY_BYTES = 12

/** The two resolutions, then the description, follow the header. */
const RESOLUTION_AT = { x: HEADER_BYTES, y: HEADER_BYTES + 8 }
const DESCRIPTION_AT = HEADER_BYTES + 16

const LARGEST_LONG = 2 ** 32 - 1

/** All that comes before the pixels, which follow it page by page. A frame is within TIFF's 4 GB. */
export function tiffHead(layout: TiffLayout): Buffer {
  const pages = Array.from({ length: layout.pages }, (_, page) => page)
  const directoriesAt = aligned(DESCRIPTION_AT + layout.description.length + 1)
  const sizes = pages.map((page) => 2 + entriesOf(layout, page, 0).length * ENTRY_BYTES + 4)
  const head = Buffer.alloc(aligned(sizes.reduce((sum, size) => sum + size, directoriesAt)))

  head.write('II*\0', 'ascii')
  writeRational(head, RESOLUTION_AT.x, resolutionOf(layout)?.x ?? 1)
  writeRational(head, RESOLUTION_AT.y, resolutionOf(layout)?.y ?? 1)
  head.write(layout.description, DESCRIPTION_AT, 'ascii')

  // The header points to the first directory, and each directory's end to the next.
  let link = 4
  let at = directoriesAt
  for (const page of pages) {
    head.writeUInt32LE(at, link)
    link = writeDirectory(head, at, entriesOf(layout, page, head.length))
    at = link + 4
  }
  return head
}

/** In rising order of tag, as the format requires. */
function entriesOf(layout: TiffLayout, page: number, pixelsAt: number): Entry[] {
  const { width, height, dtype, description } = layout
  const depth = pixelArrays[dtype].BYTES_PER_ELEMENT
  const bytes = width * height * depth
  const described: Entry = [270, ASCII, DESCRIPTION_AT, description.length + 1]

  return [
    [256, LONG, width],
    [257, LONG, height],
    [258, SHORT, 8 * depth],
    [259, SHORT, 1], // No compression
    [262, SHORT, 1], // Zero is black
    ...(page === 0 ? [described] : []),
    [273, LONG, pixelsAt + page * bytes], // The one strip's offset
    [277, SHORT, 1], // Samples per pixel
    [278, LONG, height], // Rows per strip
    [279, LONG, bytes],
    [282, RATIONAL, RESOLUTION_AT.x],
    [283, RATIONAL, RESOLUTION_AT.y],
    [296, SHORT, resolutionOf(layout) ? 3 : 1], // Pixels a centimetre, or no unit
    [339, SHORT, sampleFormatOf(dtype)],
  ]
}

/** Undefined if a fraction of two longs can't hold it, as for pixels of under 2.4 pm. */
function resolutionOf({ pixelsPerCm }: TiffLayout): Point | undefined {
  const fits = (value: number) => value >= 1e-3 && value <= LARGEST_LONG
  return pixelsPerCm && fits(pixelsPerCm.x) && fits(pixelsPerCm.y) ? pixelsPerCm : undefined
}

function writeRational(head: Buffer, at: number, value: number): void {
  const denominator = Number.isInteger(value) ? 1 : Math.floor(LARGEST_LONG / Math.max(value, 1))
  head.writeUInt32LE(Math.round(value * denominator), at)
  head.writeUInt32LE(denominator, at + 4)
}

/** Returns the offset of the directory's link to the next. */
function writeDirectory(head: Buffer, start: number, entries: readonly Entry[]): number {
  let at = head.writeUInt16LE(entries.length, start)
  for (const [tag, type, value, count = 1] of entries) {
    at = head.writeUInt16LE(tag, at)
    at = head.writeUInt16LE(type, at)
    at = head.writeUInt32LE(count, at)
    at = head.writeUInt32LE(value, at)
  }
  return at
}

function sampleFormatOf(dtype: DType): number {
  if (dtype.startsWith('float')) return 3
  return dtype.startsWith('int') ? 2 : 1
}

function aligned(offset: number): number {
  return Math.ceil(offset / 8) * 8
}
