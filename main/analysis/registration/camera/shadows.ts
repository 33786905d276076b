import type { Plane } from '../../fft.ts'
import { binned, boxBlurred, emptyPlane, mapped } from '../plane.ts'
import { alsoHiding, type Mask, openQuantile, paintedOver } from './mask.ts'

/** A cell is compared with the two that lie so far to either side of it, in each of four ways. */
const ACROSS = [4, 0, 3, -3]
const DOWN = [0, 4, 3, 3]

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
    const valleys = painted.map((plane) => valleysOf(boxBlurred(binned(plane, bin), 1), mask, bin))
    const size = { width: Math.floor(mask.width / bin), height: Math.floor(mask.height / bin) }
    const shadows = mapped(emptyPlane(size), (_, at) => Number(valleys.every((has) => has(at))))
    if (!shadows.values.includes(1)) continue

    mask = alsoHiding(mask, boxBlurred(shadows, PENUMBRA), bin, (share) => share > 1e-4)
    painted = planes.map((plane) => paintedOver(plane, mask))
  }
  return mask
}

/** The cells that lie deep below both of their sides, as those of an edge or a slope don't. */
function valleysOf(cells: Plane, mask: Mask, bin: number): (at: number) => boolean {
  const ridgeAt = (at: number) => depthAt(cells, at, -1)
  const ridge = openQuantile(mask, cells, bin, BRIGHTER_RIDGES, ridgeAt)
  return (at) => depthAt(cells, at, 1) > DEEP * Math.max(ridge, 1e-3)
}

function depthAt({ width, height, values }: Plane, at: number, sign: 1 | -1): number {
  const x = at % width
  const y = (at - x) / width
  let sides = -Infinity

  for (let way = 0; way < ACROSS.length; way++) {
    const [across, down] = [ACROSS[way] ?? 0, DOWN[way] ?? 0]
    if (Math.min(x, width - 1 - x) < Math.abs(across) || Math.min(y, height - 1 - y) < down)
      continue

    const step = down * width + across
    const lower = Math.min(sign * (values[at + step] ?? 0), sign * (values[at - step] ?? 0))
    if (lower > sides) sides = lower
  }
  return sides - sign * (values[at] ?? 0)
}
