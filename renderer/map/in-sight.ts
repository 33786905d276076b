/** Which frames can be seen, so that no other is loaded or drawn. */
import type { Point } from '../../common/frames/frame.ts'
import { centrePixelOf, pixelToStage } from '../../common/frames/geometry.ts'
import { invert, type Matrix } from '../../common/frames/matrix.ts'
import type { FrameRecord } from '../../main/store/records.ts'
import type { Size } from '../ui/use-size.ts'
import { toScreen, type View } from '../viewer/view.ts'
import type { Placed } from './placed.ts'

/** A frame on the screen: its middle, and the whole of its two sides as vectors. */
export type Patch = {
  readonly frame: FrameRecord
  readonly middle: Point
  readonly across: Point
  readonly down: Point
}

/** No side is drawn shorter, so that a line scan or a tiny field can be seen. */
export const THINNEST = 3

/** The screen is probed this many pixels apart for what lies on top. */
const PROBE = 2

/** From the top down, without those that are off the screen or under others. */
export function inSight(placed: readonly Placed[], view: View, room: Size): Patch[] {
  const probes = Array.from({ length: Math.ceil(room.height / PROBE) }, () => {
    return new Uint8Array(Math.ceil(room.width / PROBE))
  })

  const patches = placed.map((each) => patchOf(each, view, room)).reverse()
  return topOfEachStack(patches).filter((patch) => cover(probes, patch))
}

/** A focus stack or a time series is thousands of frames in one place, each costly to probe. */
function topOfEachStack(patches: readonly Patch[]): Patch[] {
  const tops = new Map<string, Patch>()

  for (const patch of patches) {
    const { middle, across, down } = patch
    const place = [middle.x, middle.y, across.x, across.y, down.x, down.y].map(Math.round).join()
    if (!tops.has(place)) tops.set(place, patch)
  }
  return [...tops.values()]
}

function patchOf({ frame, geometry }: Placed, view: View, room: Size): Patch {
  function side({ x, y }: Point, pixels: number): Point {
    const factor = Math.max(pixels * view.scale, THINNEST / Math.hypot(x, y))
    return { x: x * factor, y: y * factor }
  }

  return {
    frame,
    middle: toScreen(view, room, pixelToStage(geometry, centrePixelOf(frame))),
    across: side(geometry.perColumn, frame.width),
    down: side(geometry.perRow, frame.height),
  }
}

/** Marks the probes that a patch covers, and says whether it was the first at any. */
function cover(probes: readonly Uint8Array[], { middle, across, down }: Patch): boolean {
  const toShares = invert({ perColumn: across, perRow: down })
  const reach = (Math.abs(across.y) + Math.abs(down.y)) / 2
  const lastRow = Math.min((middle.y + reach) / PROBE, probes.length - 1)
  let isSeen = false

  for (let row = Math.max(Math.ceil((middle.y - reach) / PROBE), 0); row <= lastRow; row++) {
    const line = probes[row]
    const { low, high } = spanAt(toShares, row * PROBE - middle.y)
    const first = Math.max(Math.ceil((middle.x + low) / PROBE), 0)
    const last = Math.floor((middle.x + high) / PROBE)

    const bare = line?.indexOf(0, first) ?? -1
    if (bare < 0 || bare > last) continue
    line?.fill(1, bare, last + 1)
    isSeen = true
  }
  return isSeen
}

/** How far left and right of its middle a patch reaches, `below` pixels under that. */
function spanAt({ perColumn, perRow }: Matrix, below: number) {
  const slantX = -perRow.x * below * Math.sign(perColumn.x)
  const slantY = -perRow.y * below * Math.sign(perColumn.y)
  const [rateX, rateY] = [Math.abs(perColumn.x), Math.abs(perColumn.y)]

  return {
    low: Math.max((slantX - 0.5) / rateX, (slantY - 0.5) / rateY),
    high: Math.min((slantX + 0.5) / rateX, (slantY + 0.5) / rateY),
  }
}
