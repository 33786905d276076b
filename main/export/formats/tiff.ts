/** A TIFF: little-endian, uncompressed and grey. It is a BigTIFF only if it passes 4 GB. */
import { writeSync } from 'node:fs'
import { type FileHandle, open } from 'node:fs/promises'
import { type DType, type Point, pixelArrays } from '../../../common/frames/frame.ts'
import { Syncs } from '../syncs.ts'
import { inBatches } from '../text-file.ts'

/** A page at one resolution: one strip, or square tiles of side `tile`, row by row. */
export type Raster = {
  readonly width: number
  readonly height: number
  readonly tile?: number
  /** Where each begins in the file. Several may be the same. */
  readonly offsets: readonly number[]
}

export type TiffContents = {
  readonly dtype: DType
  /** Each at full resolution, and then any reduced copies of it. */
  readonly pages: readonly (readonly Raster[])[]
  /** It is written as UTF-8, as OME-TIFF asks. */
  readonly description: Iterable<string>
  readonly pixelsPerCm?: Point
}

const [ASCII, SHORT, LONG, RATIONAL, IFD, LONG8, IFD8] = [2, 3, 4, 5, 13, 16, 18]
const BYTES_OF: Readonly<Record<number, number>> = { 2: 1, 3: 2, 4: 4, 5: 4, 13: 4, 16: 8, 18: 8 }

/** The widths of an offset and of a directory's count, and the types that hold offsets. */
type Flavour = { offset: number; count: number; offsetType: number; directoryType: number }

const CLASSIC: Flavour = { offset: 4, count: 2, offsetType: LONG, directoryType: IFD }
const BIG: Flavour = { offset: 8, count: 8, offsetType: LONG8, directoryType: IFD8 }

/** Bytes that are in the file already. */
type Stored = { readonly offset: number; readonly length: number }

/** A rational is two of the values. */
type Entry = readonly [tag: number, type: number, values: readonly number[] | Stored]

/** Room for either flavour's. */
const HEADER_BYTES = 16

const LARGEST_LONG = 2 ** 32 - 1

/** The disk then works while the next pixels are read, and not only at the end. */
const SYNC_EVERY_BYTES = 2 ** 25

/** The pixels come first. What describes them follows, once it is known. */
export class TiffFile {
  readonly #handle: FileHandle
  readonly #syncs = new Syncs()
  #end = HEADER_BYTES
  #unsynced = 0

  static async create(path: string): Promise<TiffFile> {
    return new TiffFile(await open(path, 'wx'))
  }

  private constructor(handle: FileHandle) {
    this.#handle = handle
  }

  /** Resolves with their offset. */
  async append(bytes: Uint8Array): Promise<number> {
    const at = this.#end
    this.#end += bytes.length
    this.#write(bytes, at)

    this.#unsynced += bytes.length
    if (this.#unsynced >= SYNC_EVERY_BYTES) {
      this.#unsynced = 0
      await this.#syncs.add(() => this.#handle.datasync())
    }
    return at
  }

  /** It is whole, and on the disk, when this resolves. */
  async finish(contents: TiffContents): Promise<void> {
    const description = await this.#appendText(contents.description)
    const start = aligned(this.#end)
    const layOut = (flavour: Flavour) => directoriesOf(contents, description, start, flavour)

    let classicEnd = start
    for (const { size } of layOut(CLASSIC)) classicEnd += size
    const flavour = classicEnd > LARGEST_LONG ? BIG : CLASSIC

    for (const each of layOut(flavour)) this.#write(encode(each, flavour), each.at)
    this.#write(headerOf(flavour, start), 0)
    await this.#syncs.settled()
    await this.#handle.sync()
  }

  close(): Promise<void> {
    return this.#handle.close()
  }

  async #appendText(pieces: Iterable<string>): Promise<Stored> {
    const at = aligned(this.#end)
    this.#end = at
    for await (const batch of inBatches(pieces)) await this.append(Buffer.from(batch))
    await this.append(Buffer.of(0))
    return { offset: at, length: this.#end - at }
  }

  /** A write that meets a full disk is cut short, and only the next one says why. */
  #write(bytes: Uint8Array, at: number): void {
    for (let done = 0; done < bytes.length; ) {
      done += writeSync(this.#handle.fd, bytes, done, bytes.length - done, at + done)
    }
  }
}

/** `size` counts the values that follow it, which are those too long for their entries. */
type Directory = { at: number; size: number; entries: Entry[]; next: number }

/** Each page's is followed by those of its reduced copies, which are no part of the chain. */
function* directoriesOf(
  contents: TiffContents,
  description: Stored,
  start: number,
  flavour: Flavour,
): Generator<Directory> {
  let end = start
  function place(entries: Entry[]): Directory {
    const spilled = entries.reduce((sum, entry) => sum + spilledBytes(entry, flavour), 0)
    const size = tableBytes(entries, flavour) + spilled
    end += size
    return { at: end - size, size, entries: entries.sort(([a], [b]) => a - b), next: 0 }
  }

  for (const [page, rasters] of contents.pages.entries()) {
    const copiesAt = rasters.slice(1).map(() => 0)
    const directories = rasters.map((raster, level) => {
      const own: (Entry | false)[] = [
        level > 0 && [254, LONG, [1]], // A reduced copy
        level === 0 && page === 0 && [270, ASCII, description],
        level === 0 && copiesAt.length > 0 && [330, flavour.directoryType, copiesAt],
      ]
      const scale = level === 0 ? contents.pixelsPerCm : undefined
      const common = [...pixelEntries(raster, contents.dtype, flavour), ...scaleEntries(scale)]
      return place([...common, ...own.filter((entry) => entry !== false)])
    })

    for (const [level, directory] of directories.entries()) {
      if (level > 0) copiesAt[level - 1] = directory.at
      else if (page < contents.pages.length - 1) directory.next = end
    }
    yield* directories
  }
}

function pixelEntries(raster: Raster, dtype: DType, { offsetType }: Flavour): Entry[] {
  const { width, height, tile, offsets } = raster
  const depth = pixelArrays[dtype].BYTES_PER_ELEMENT
  const lengths = offsets.map(() => (tile ?? width) * (tile ?? height) * depth)
  const isFloat = dtype.startsWith('float')

  const blocks: Entry[] = tile
    ? [
        [322, LONG, [tile]],
        [323, LONG, [tile]],
        [324, offsetType, offsets],
        [325, LONG, lengths],
      ]
    : [
        [273, offsetType, offsets],
        [278, LONG, [height]], // Rows per strip
        [279, LONG, lengths],
      ]
  return [
    [256, LONG, [width]],
    [257, LONG, [height]],
    [258, SHORT, [8 * depth]],
    [259, SHORT, [1]], // No compression
    [262, SHORT, [1]], // Zero is black
    [277, SHORT, [1]], // Samples per pixel
    [339, SHORT, [isFloat ? 3 : dtype.startsWith('int') ? 2 : 1]],
    ...blocks,
  ]
}

/** With no unit if a fraction of two longs can't hold it, as for pixels of under 2.4 pm. */
function scaleEntries(pixelsPerCm: Point | undefined): Entry[] {
  const fits = (value: number) => value >= 1e-3 && value <= LARGEST_LONG
  const known = pixelsPerCm && fits(pixelsPerCm.x) && fits(pixelsPerCm.y) ? pixelsPerCm : undefined

  return [
    [282, RATIONAL, fractionOf(known?.x ?? 1)],
    [283, RATIONAL, fractionOf(known?.y ?? 1)],
    [296, SHORT, [known ? 3 : 1]],
  ]
}

function fractionOf(value: number): number[] {
  const denominator = Number.isInteger(value) ? 1 : Math.floor(LARGEST_LONG / Math.max(value, 1))
  return [Math.round(value * denominator), denominator]
}

function headerOf(flavour: Flavour, firstDirectory: number): Buffer {
  const header = Buffer.alloc(HEADER_BYTES)
  const signature = header.write(flavour === BIG ? 'II+\0\x08\0\0\0' : 'II*\0', 'ascii')
  put(header, signature, firstDirectory, flavour.offset)
  return header
}

function encode({ at, size, entries, next }: Directory, flavour: Flavour): Buffer {
  const bytes = Buffer.alloc(size)
  let cursor = put(bytes, 0, entries.length, flavour.count)
  let spill = tableBytes(entries, flavour)

  for (const entry of entries) {
    const [tag, type, values] = entry
    cursor = put(bytes, put(bytes, cursor, tag, 2), type, 2)
    cursor = put(bytes, cursor, values.length / (type === RATIONAL ? 2 : 1), flavour.offset)

    const spilled = spilledBytes(entry, flavour)
    if ('offset' in values) put(bytes, cursor, values.offset, flavour.offset)
    else {
      if (spilled > 0) put(bytes, cursor, at + spill, flavour.offset)
      let place = spilled > 0 ? spill : cursor
      for (const value of values) place = put(bytes, place, value, BYTES_OF[type] ?? 0)
    }
    cursor += flavour.offset
    spill += spilled
  }
  put(bytes, cursor, next, flavour.offset)
  return bytes
}

function tableBytes(entries: readonly Entry[], { offset, count }: Flavour): number {
  return count + entries.length * (4 + 2 * offset) + offset
}

function spilledBytes([, type, values]: Entry, flavour: Flavour): number {
  const bytes = 'offset' in values ? 0 : values.length * (BYTES_OF[type] ?? 0)
  return bytes > flavour.offset ? bytes : 0
}

/** Returns the offset after it. Six bytes hold any offset, and the two above them stay zero. */
function put(bytes: Buffer, at: number, value: number, width: number): number {
  bytes.writeUIntLE(value, at, Math.min(width, 6))
  return at + width
}

function aligned(offset: number): number {
  return Math.ceil(offset / 8) * 8
}
