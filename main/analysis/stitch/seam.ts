/** Registering what two tiles share. Each shows it through another part of the camera. */
import type { Plane } from '../fft.ts'
import { align } from '../registration/align.ts'
import { fieldStopIn } from '../registration/camera/field-stop.ts'
import { emptyMask, type Mask, paintedOver } from '../registration/camera/mask.ts'
import { shadowsIn } from '../registration/camera/shadows.ts'
import { sharesDetail } from '../registration/camera/still-sample.ts'
import { withoutStripes } from '../registration/camera/stripes.ts'
import { cleanPlane } from '../registration/clean.ts'
import { RELIABLE } from '../registration/confidence.ts'
import type { Seam } from './adjust.ts'
import { type Box, boxOf, type Loaded, NARROWEST_SEAM, type Overlap } from './layout.ts'

/** Both tiles show detail in a `mismatched` overlap. In a `plain` one there is too little to go by. */
export type Measured = Seam | 'mismatched' | 'plain'

type Pair = readonly [Loaded, Loaded]

/** A long overlap is first tried on a stretch of this many pixels, which mostly settles it. */
const STRETCH = 256

/** The field stop and the shadows that tiles from all over the mosaic have in common. */
export function cameraMaskOf(tiles: readonly [Loaded, ...Loaded[]]): Mask {
  const [first, ...others] = tiles.map(({ tile, pixels }) => {
    return cleanPlane({ ...tile, channels: [{ name: 'tile', pixels }] })
  })
  const mask =
    first && others.length > 0
      ? shadowsIn([first, ...others], fieldStopIn([first, ...others]))
      : emptyMask(tiles[0].tile)

  // Each seam's worker then reads it with no copy.
  const isHidden = new Uint8Array(new SharedArrayBuffer(mask.isHidden.length))
  isHidden.set(mask.isHidden)
  return { ...mask, isHidden }
}

export function measureSeam(pair: Pair, { a, b, box }: Overlap, camera: Mask): Measured {
  const lit = litPartOf(box, pair, camera)
  if (!lit) return 'plain'

  const stretch = stretchOf(lit, pair[0])
  const quick = stretch && shiftWithin(stretch, pair, camera)
  const shift = typeof quick === 'object' ? quick : shiftWithin(lit, pair, camera)
  return typeof shift === 'string' ? shift : { a, b, ...shift }
}

function shiftWithin(box: Box, [first, second]: Pair, camera: Mask) {
  const parts = [partOf(first, box, camera), partOf(second, box, camera)] as const
  const [found] = align(parts[0].plane, parts[1].plane, {
    minOverlap: 0.2,
    most: 1,
    allowCopies: false,
  })
  if (!found || found.confidence < RELIABLE) {
    const isDetailed = parts.every(({ plane, mask }) => sharesDetail([plane, plane], mask))
    return isDetailed ? 'mismatched' : 'plain'
  }

  // The parts were cut at whole pixels, which accounts for some of the shift.
  const cut = (axis: 'x' | 'y') => roundingOf(second[axis]) - roundingOf(first[axis])
  return { x: cut('x') - found.offset.x, y: cut('y') - found.offset.y }
}

/** The stretch of a long overlap that has the most detail. */
function stretchOf(box: Box, tile: Loaded): Box | undefined {
  const isUpright = box.bottom - box.top > box.right - box.left
  const [start, end] = isUpright ? [box.top, box.bottom] : [box.left, box.right]
  const count = Math.floor((end - start) / STRETCH)
  if (count < 2) return undefined

  const stretches = Array.from({ length: count }, (_, index) => {
    const from = start + index * STRETCH
    const ends = isUpright
      ? { top: from, bottom: from + STRETCH }
      : { left: from, right: from + STRETCH }
    const stretch = { ...box, ...ends }
    return { stretch, detail: detailIn(stretch, tile) }
  })
  return stretches.reduce((best, each) => (each.detail > best.detail ? each : best)).stretch
}

/** The lesser of its differences across and down, so that a lone straight edge doesn't count. */
function detailIn(box: Box, placed: Loaded): number {
  const { pixels, tile } = placed
  const { left, top } = boxOf(placed)
  const gap = 6
  let [across, down] = [0, 0]

  for (let y = box.top - top; y < box.bottom - top - gap; y += gap) {
    for (let x = box.left - left; x < box.right - left - gap; x += gap) {
      const at = y * tile.width + x
      across += Math.abs((pixels[at + gap] ?? 0) - (pixels[at] ?? 0)) || 0
      down += Math.abs((pixels[at + gap * tile.width] ?? 0) - (pixels[at] ?? 0)) || 0
    }
  }
  return Math.min(across, down)
}

/** `box` without the rows and columns at its rim of which the camera hides the most in either tile. */
function litPartOf(box: Box, pair: Pair, camera: Mask): Box | null {
  const columns = new Float32Array(box.right - box.left)
  const rows = new Float32Array(box.bottom - box.top)
  const [one = 0, other = 0] = pair
    .map(boxOf)
    .map(({ left, top }) => (box.top - top) * camera.width + box.left - left)

  for (let y = 0; y < rows.length; y++) {
    for (let x = 0, at = y * camera.width; x < columns.length; x++, at++) {
      if (camera.isHidden[one + at] || camera.isHidden[other + at]) continue
      columns[x] = (columns[x] ?? 0) + 1
      rows[y] = (rows[y] ?? 0) + 1
    }
  }

  const [across, down] = [spanOf(columns), spanOf(rows)]
  if (Math.min(across.to - across.from, down.to - down.from) < NARROWEST_SEAM) return null
  return {
    left: box.left + across.from,
    right: box.left + across.to,
    top: box.top + down.from,
    bottom: box.top + down.to,
  }
}

function spanOf(counts: Float32Array) {
  const enough = Math.max(...counts) / 2
  const isLit = (count: number) => count > enough
  return { from: counts.findIndex(isLit), to: counts.findLastIndex(isLit) + 1 }
}

function roundingOf(value: number): number {
  return Math.round(value) - value
}

/** A tile's part of `box`, without stripes, and painted over where the camera hides the sample. */
function partOf(placed: Loaded, box: Box, camera: Mask): { plane: Plane; mask: Mask } {
  const { tile } = placed
  const { left, top } = boxOf(placed)
  const [width, height] = [box.right - box.left, box.bottom - box.top]
  const pixels = new Float64Array(width * height)
  const mask = emptyMask({ width, height })

  for (let row = 0; row < height; row++) {
    const start = (box.top - top + row) * tile.width + box.left - left
    pixels.set(placed.pixels.subarray(start, start + width), row * width)
    mask.isHidden.set(camera.isHidden.subarray(start, start + width), row * width)
  }

  const channels = [{ name: 'seam', pixels }]
  const clean = cleanPlane({ width, height, geometry: null, dtype: 'float64', channels })
  return { plane: paintedOver(withoutStripes(clean, mask), mask), mask }
}
