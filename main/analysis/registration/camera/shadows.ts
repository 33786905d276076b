import type { Plane } from '../../fft.ts'
import { binned, boxBlurred, emptyPlane, mapped } from '../plane.ts'
import { alsoHiding, type Mask, openQuantile, paintedOver } from './mask.ts'

/** A cell is compared with the two that lie so far to either side of it, in each of four ways. */
const SIDEWAYS = [
  [4, 0],
  [0, 4],
  [3, 3],
  [3, -3],
] as const

/** A shadow is this many times as deep as the brighter ridges of its frame are high. */
const DEEP = 3.5
const BRIGHTER_RIDGES = 0.85

/** In cells. */
const PENUMBRA = 2
const FEWEST_CELLS = 16

/**
 * Also hides what is dark at the same place in each of some frames of one camera, as dust is. Small
 * shadows are painted over before larger ones are looked for, so that each hides little beyond itself.
 */
export function shadowsIn(planes: readonly Plane[], known: Mask): Mask {
  let mask = known
  let painted = planes.map((plane) => paintedOver(plane, mask))

  for (let bin = 1; Math.min(mask.width, mask.height) >= FEWEST_CELLS * bin; bin *= 2) {
    const depths = painted.map((plane) => depthsOf(boxBlurred(binned(plane, bin), 1), mask, bin))
    const least = depths.reduce((a, b) =>
      mapped(a, (depth, at) => Math.min(depth, b.values[at] ?? 0)),
    )
    const shadows = mapped(least, (depth) => Number(depth > DEEP))
    if (!shadows.values.includes(1)) continue

    mask = alsoHiding(mask, boxBlurred(shadows, PENUMBRA), bin, (share) => share > 1e-4)
    painted = planes.map((plane) => paintedOver(plane, mask))
  }
  return mask
}

function depthsOf(cells: Plane, mask: Mask, bin: number): Plane {
  const ridge = openQuantile(mask, valleysOf(cells, -1), bin, BRIGHTER_RIDGES)
  return mapped(valleysOf(cells, 1), (depth) => depth / Math.max(ridge, 1e-3))
}

/** How far each cell lies below both of its sides, which an edge or a slope doesn't. */
function valleysOf(cells: Plane, sign: 1 | -1): Plane {
  const { width, height, values } = cells
  const valleys = emptyPlane(cells)
  const depths = valleys.values.fill(-Infinity)

  for (const [across, down] of SIDEWAYS) {
    const step = down * width + across
    for (let y = Math.abs(down); y < height - Math.abs(down); y++) {
      for (let at = y * width + across; at < (y + 1) * width - across; at++) {
        const sides = Math.min(sign * (values[at + step] ?? 0), sign * (values[at - step] ?? 0))
        const depth = sides - sign * (values[at] ?? 0)
        if (depth > (depths[at] ?? 0)) depths[at] = depth
      }
    }
  }
  return valleys
}
