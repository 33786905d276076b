import type { Plane, Size } from '../../fft.ts'
import { fillGaps } from '../fill-gaps.ts'
import { areaOf, mapped, quantileOf } from '../plane.ts'

/** For each pixel of a plane, 1 if the camera hides the sample there. */
export type Mask = Size & { readonly isHidden: Uint8Array }

const SAMPLES = 600

export function emptyMask({ width, height }: Size): Mask {
  return { width, height, isHidden: new Uint8Array(width * height) }
}

/** Also hides the pixels whose cell passes `test`. Cells are `bin` pixels a side. */
export function alsoHiding(
  mask: Mask,
  cells: Plane,
  bin: number,
  test: (value: number) => boolean,
): Mask {
  const isHidden = mask.isHidden.slice()
  for (let y = 0, at = 0; y < mask.height; y++) {
    const row = Math.min(Math.floor(y / bin), cells.height - 1) * cells.width
    for (let x = 0; x < mask.width; x++, at++) {
      const cell = row + Math.min(Math.floor(x / bin), cells.width - 1)
      if (test(cells.values[cell] ?? 0)) isHidden[at] = 1
    }
  }
  return { ...mask, isHidden }
}

/** Whether the pixel in the middle of a cell is hidden. */
export function hidesCell(mask: Mask, x: number, y: number, bin: number): boolean {
  const column = Math.min(x * bin + (bin >> 1), mask.width - 1)
  const row = Math.min(y * bin + (bin >> 1), mask.height - 1)
  return mask.isHidden[row * mask.width + column] === 1
}

/** A quantile of the finite cells that aren't hidden, from an even sample of them. */
export function openQuantile(
  mask: Mask,
  { width, values }: Plane,
  bin: number,
  share: number,
  valueAt = (at: number) => values[at] ?? 0,
): number {
  const open = new Float32Array(2 * SAMPLES)
  let count = 0
  for (let at = 0; at < values.length; at += 1 + 2 * Math.floor(values.length / SAMPLES / 2)) {
    const value = hidesCell(mask, at % width, Math.floor(at / width), bin)
      ? Number.NaN
      : valueAt(at)
    if (Number.isFinite(value)) open[count++] = value
  }
  return quantileOf(open.subarray(0, count), share)
}

export function hiddenShareOf(mask: Mask): number {
  return mask.isHidden.reduce((sum, each) => sum + each, 0) / areaOf(mask)
}

/** What is hidden becomes a smooth continuation of what surrounds it. */
export function paintedOver(plane: Plane, { isHidden }: Mask): Plane {
  if (!isHidden.includes(1)) return plane
  return fillGaps(mapped(plane, (value, at) => (isHidden[at] ? Number.NaN : value)))
}
