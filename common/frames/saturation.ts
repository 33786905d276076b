/** The value at which an image clips, and how much of it does. */
import type { DType, Pixels } from './frame.ts'
import type { Saturation } from './live-picture.ts'

const FULL_SCALE: Partial<Record<DType, number>> = {
  uint8: 2 ** 8 - 1,
  int8: 2 ** 7 - 1,
  uint16: 2 ** 16 - 1,
  int16: 2 ** 15 - 1,
  uint32: 2 ** 32 - 1,
  int32: 2 ** 31 - 1,
}

/** In binary: all the bits of a usual converter, at the bottom of a word or shifted to its top. */
const USUAL_TOP = /^(1{8}|1{10}|1{11}|1{12}|1{14}|1{16}|1{20}|1{24})$|^(?=.{16}$)1{10,14}0+$/

/** Among many hot pixels, two may well lie side by side. */
const LEAST_SHARE_PAIRED = 0.02

/** The greatest value so far, how many pixels have it, and how many of them follow another. */
export type Top = { peak: number; count: number; paired: number }

export function noTop(): Top {
  return { peak: Number.NEGATIVE_INFINITY, count: 0, paired: 0 }
}

export function addRows(top: Top, pixels: Pixels, width: number): void {
  for (let start = 0; start < pixels.length; start += width) {
    findTop(top, pixels.subarray(start, start + width))
  }
}

/** Without `bitDepth`, it goes by the type, or by where pixels pile up. */
export function saturationFrom(top: Top, dtype: DType, bitDepth: number | null): Saturation {
  const { peak, count, paired } = top
  const isPiledUp = paired > 0 && paired >= LEAST_SHARE_PAIRED * count
  const ofType = FULL_SCALE[dtype] ?? null
  const isInferred =
    bitDepth === null && isPiledUp && peak !== ofType && USUAL_TOP.test(peak.toString(2))

  const told = bitDepth === null ? ofType : levelAt(bitDepth, peak, ofType)
  const level = isInferred ? peak : told
  const hasClipped = level !== null && peak >= level
  return {
    level,
    isInferred,
    peak: Number.isFinite(peak) ? peak : null,
    count: hasClipped ? count : 0,
    isPatch: hasClipped && isPiledUp,
  }
}

/** Values beyond the bit depth show that the camera shifts them to the top of their word. */
function levelAt(bitDepth: number, peak: number, ofType: number | null): number | null {
  const level = Math.min(2 ** bitDepth - 1, ofType ?? Number.POSITIVE_INFINITY)
  if (peak <= level) return level
  return ofType && ofType + 1 - (ofType + 1) / 2 ** bitDepth
}

function findTop(top: Top, row: Pixels): void {
  for (let i = nextFrom(row, 0, top.peak); i < row.length; i = nextFrom(row, i + 1, top.peak)) {
    const peak = row[i] ?? 0
    if (peak > top.peak) top.count = top.paired = 0

    top.peak = peak
    top.count++
    if (i > 0 && row[i - 1] === peak) top.paired++
  }
}

/** The next pixel that is at least `least`, or else the end. */
function nextFrom(row: Pixels, start: number, least: number): number {
  let i = start
  while (i < row.length && !((row[i] ?? 0) >= least)) i++
  return i
}
