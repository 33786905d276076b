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
import { type Box, boxOf, type Overlap, type Placed, type Tiles } from './layout.ts'

/** Both tiles show detail in a `mismatched` overlap. In a `plain` one there is too little to go by. */
export type Measured = Seam | 'mismatched' | 'plain'

/** Too little of an overlap to register, in pixels. */
export const NARROWEST_SEAM = 12

const TILES_TO_KNOW_CAMERA = 4

/** The field stop and the shadows that tiles from all over the mosaic have in common. */
export function cameraMaskOf(tiles: Tiles): Mask {
  const count = Math.min(tiles.length, TILES_TO_KNOW_CAMERA)
  const spread = Array.from({ length: count }, (_, n) => Math.floor((n * tiles.length) / count))
  const [first, ...others] = spread.map((index) => cleanPlane(tiles[index] ?? tiles[0]))
  if (!first || others.length === 0) return emptyMask(tiles[0])

  return shadowsIn([first, ...others], fieldStopIn([first, ...others]))
}

export function measureSeam(
  placed: readonly Placed[],
  { a, b, box }: Overlap,
  camera: Mask,
): Measured {
  const [first, second] = [placed[a], placed[b]]
  if (!first || !second) return 'plain'

  const lit = litPartOf(box, [first, second], camera)
  if (!lit) return 'plain'

  const parts = [partOf(first, lit, camera), partOf(second, lit, camera)] as const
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
  return { a, b, x: cut('x') - found.offset.x, y: cut('y') - found.offset.y }
}

/** `box` without the rows and columns at its rim of which the camera hides the most in either tile. */
function litPartOf(box: Box, pair: readonly Placed[], camera: Mask): Box | null {
  const columns = new Float32Array(box.right - box.left)
  const rows = new Float32Array(box.bottom - box.top)
  const starts = pair
    .map(boxOf)
    .map(({ left, top }) => (box.top - top) * camera.width + box.left - left)

  for (const y of rows.keys()) {
    for (const x of columns.keys()) {
      if (starts.some((start) => camera.isHidden[start + y * camera.width + x])) continue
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
function partOf(placed: Placed, box: Box, camera: Mask): { plane: Plane; mask: Mask } {
  const { tile } = placed
  const { left, top } = boxOf(placed)
  const [width, height] = [box.right - box.left, box.bottom - box.top]
  const pixels = new Float64Array(width * height)
  const mask = emptyMask({ width, height })

  for (let row = 0; row < height; row++) {
    const start = (box.top - top + row) * tile.width + box.left - left
    pixels.set(tile.channels[0]?.pixels.subarray(start, start + width) ?? [], row * width)
    mask.isHidden.set(camera.isHidden.subarray(start, start + width), row * width)
  }

  const channels = [{ name: 'seam', pixels }]
  const clean = cleanPlane({ width, height, geometry: null, dtype: 'float64', channels })
  return { plane: paintedOver(withoutStripes(clean, mask), mask), mask }
}
