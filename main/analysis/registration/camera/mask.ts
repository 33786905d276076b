import type { Plane, Size } from '../../fft.ts'
import { fillGaps } from '../fill-gaps.ts'
import { areaOf, mapped } from '../plane.ts'

/** For each pixel of a plane, 1 if the camera hides the sample there. */
export type Mask = Size & { readonly isHidden: Uint8Array }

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
export function openQuantile(mask: Mask, cells: Plane, bin: number, share: number): number {
  const { width, values } = cells
  const open = []
  for (let at = 0; at < values.length; at += 1 + 2 * (values.length >> 12)) {
    const isOpen = !hidesCell(mask, at % width, Math.floor(at / width), bin)
    if (isOpen && Number.isFinite(values[at])) open.push(values[at] ?? 0)
  }
  return Float32Array.from(open).sort()[Math.floor(share * open.length)] ?? Number.NaN
}

export function hiddenShareOf(mask: Mask): number {
  return mask.isHidden.reduce((sum, each) => sum + each, 0) / areaOf(mask)
}

/** What is hidden becomes a smooth continuation of what surrounds it. */
export function paintedOver(plane: Plane, { isHidden }: Mask): Plane {
  if (!isHidden.includes(1)) return plane
  return fillGaps(mapped(plane, (value, at) => (isHidden[at] ? Number.NaN : value)))
}
