/**
 * A TIFF's directories as they are stored. geotiff keeps only the last of a repeated tag, and takes
 * all text for UTF-8, so it can't give what instruments write.
 */
import type { Bytes } from '../raster.ts'

export const TAG = {
  width: 256,
  height: 257,
  bitsPerSample: 258,
  compression: 259,
  description: 270,
  stripOffsets: 273,
  samplesPerPixel: 277,
  xResolution: 282,
  yResolution: 283,
  resolutionUnit: 296,
  sampleFormat: 339,
  metaMorphSettings: 33628,
  metaMorphPlanes: 33629,
  olympusSis: 33560,
  zeissSem: 34118,
  zeissLsm: 34412,
  feiSfeg: 34680,
  feiHelios: 34682,
  tvips: 37706,
  tescan: 50431,
  microManager: 51123,
  gatanXUnit: 65003,
  gatanYUnit: 65004,
  gatanXScale: 65009,
  gatanYScale: 65010,
} as const

/** The bytes of one value, by its type's code. */
const TYPE_BYTES = [0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8]
const TYPE = { short: 3, long: 4, rational: 5, float: 11, double: 12, long8: 16 }

const MOST_TEXT_BYTES = 2 ** 26

/** `at` is where its value is, in the entry itself or elsewhere. */
type Entry = { code: number; type: number; count: number; at: number; isInline: boolean }

/** Reads in the file's byte order. What lies past its end reads as zeros. */
export class TiffFile {
  readonly #bytes: Bytes
  readonly #isLittle: boolean
  readonly #offsetBytes: 4 | 8

  constructor(bytes: Bytes) {
    this.#bytes = bytes
    this.#isLittle = this.text(0, 2) === 'II'
    this.#offsetBytes = this.uint(2, 2) === 43 ? 8 : 4
  }

  uint(at: number, size: 2 | 4 | 8): number {
    return this.#uintIn(this.#view(at, size), 0, size)
  }

  float(at: number, size: 4 | 8): number {
    const view = this.#view(at, size)
    return size === 4 ? view.getFloat32(0, this.#isLittle) : view.getFloat64(0, this.#isLittle)
  }

  fraction(at: number): number {
    return this.uint(at, 4) / this.uint(at + 4, 4)
  }

  /** In Latin-1, less the zeros that end it. */
  text(at: number, length: number): string {
    const bytes = this.#bytes.subarray(at, at + Math.min(length, MOST_TEXT_BYTES))
    const end = bytes.findLastIndex((byte) => byte !== 0) + 1
    return Buffer.from(bytes.buffer, bytes.byteOffset, end).toString('latin1')
  }

  /**
   * Where each directory is. A damaged file's may form a loop, and an acquisition that was cut off
   * ends with an empty one.
   */
  directories(): number[] {
    const offsets = new Set<number>()
    let at = this.uint(this.#offsetBytes, this.#offsetBytes)

    while (at !== 0 && !offsets.has(at)) {
      const { count, end } = this.#tableAt(at)
      if (count === 0) break

      offsets.add(at)
      at = this.uint(end, this.#offsetBytes)
    }
    if (offsets.size === 0) throw new Error('it has no directory')
    return [...offsets]
  }

  tagsAt(offset: number): Tags {
    const { count, start, end } = this.#tableAt(offset)
    const table = this.#view(start, end - start)
    const size = this.#offsetBytes

    const entries = Array.from({ length: count }, (_, index): Entry => {
      const from = index * (4 + 2 * size)
      const type = this.#uintIn(table, from + 2, 2)
      const count = this.#uintIn(table, from + 4, size)
      const isInline = count * (TYPE_BYTES[type] ?? 0) <= size
      const at = isInline ? start + from + 4 + size : this.#uintIn(table, from + 4 + size, size)
      return { code: this.#uintIn(table, from, 2), type, count, at, isInline }
    })
    return new Tags(this, entries)
  }

  #tableAt(offset: number) {
    const countBytes = this.#offsetBytes === 8 ? 8 : 2
    const count = this.uint(offset, countBytes)
    const start = offset + countBytes
    const end = start + count * (4 + 2 * this.#offsetBytes)

    if (count >= 2 ** 16 || end > this.#bytes.length) throw new Error('a directory is cut short')
    return { count, start, end }
  }

  #view(at: number, length: number): DataView {
    const padded = new Uint8Array(length)
    padded.set(this.#bytes.subarray(at, at + length))
    return new DataView(padded.buffer)
  }

  #uintIn(view: DataView, at: number, size: 2 | 4 | 8): number {
    if (size === 8) return Number(view.getBigUint64(at, this.#isLittle))
    return size === 4 ? view.getUint32(at, this.#isLittle) : view.getUint16(at, this.#isLittle)
  }
}

/** One directory's tags. A number that is missing is NaN, and a text is empty. */
export class Tags {
  readonly file: TiffFile
  readonly #entries: readonly Entry[]

  constructor(file: TiffFile, entries: readonly Entry[]) {
    this.file = file
    this.#entries = entries
  }

  count(code: number): number {
    return this.#find(code)?.count ?? 0
  }

  /** A tag's first value. */
  number(code: number): number {
    const { type, at = 0 } = this.#find(code) ?? {}
    if (type === TYPE.short) return this.file.uint(at, 2)
    if (type === TYPE.long) return this.file.uint(at, 4)
    if (type === TYPE.long8) return this.file.uint(at, 8)
    if (type === TYPE.rational) return this.file.fraction(at)
    if (type === TYPE.float) return this.file.float(at, 4)
    return type === TYPE.double ? this.file.float(at, 8) : Number.NaN
  }

  /** The first of a tag's texts that `pattern` fits. Micro-Manager writes two descriptions. */
  text(code: number, pattern = /^/): string {
    const texts = this.#entries
      .filter((entry) => entry.code === code && TYPE_BYTES[entry.type] === 1)
      .slice(0, 2)
      .map(({ at, count }) => this.file.text(at, count))
    return texts.find((text) => pattern.test(text)) ?? ''
  }

  /** Where a vendor's record begins, whether the tag holds it or points to it. */
  record(code: number): number | undefined {
    const entry = this.#find(code)
    return entry?.isInline ? this.file.uint(entry.at, 4) : entry?.at
  }

  #find(code: number): Entry | undefined {
    return this.#entries.find((entry) => entry.code === code)
  }
}
