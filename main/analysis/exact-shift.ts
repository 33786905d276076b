/** A calibration needs each shift to a tenth of a pixel, and a camera's flaws pull it by more. */
import type { Frame, Point } from '../../common/frames/frame.ts'
import { offThread } from '../../common/worker/off-thread.ts'
import type { Plane } from './fft.ts'
import { clean, meanOf, planeOf } from './focus/blemishes.ts'
import { frameOf } from './focus/crop.ts'
import { binned, isMosaic } from './focus/mosaic.ts'
import {
  both,
  boxBlurred,
  cropped,
  mapped,
  overlapOf,
  type Pair,
  rounded,
} from './registration/plane.ts'
import { registerOnThisThread } from './registration/register.ts'

export type Shift = { readonly dx: number; readonly dy: number; readonly reliable: boolean }

/** Where one frame has this much less light than the other, it is behind dust or a stop. */
const SHADOW = 0.4

/** Frames whose light differs by less than this on average are left as they are. */
const EVEN = 0.04

/** In bare pixels, whatever the frames' geometry. */
export const exactShift = offThread(import.meta.url, measureExactShift)

export async function measureExactShift(from: Frame, to: Frame): Promise<Shift> {
  const raw: Pair = [planeOf(from), planeOf(to)]

  // A mosaic pulls a shift toward a whole number of its tiles.
  const binning = raw.some(isMosaic) ? 2 : 1
  const pair = binning === 2 ? both(raw, binned) : raw

  const { dx, dy, reliable } = await registerOnThisThread(frameOf(pair[0]), frameOf(pair[1]))
  const rough = { x: dx, y: dy }
  const { x, y } = reliable ? await inEqualLight(both(pair, clean), rough) : rough
  return { dx: binning * x, dy: binning * y, reliable }
}

/** Once the frames are nearly aligned, what still differs in their light is the camera's doing. */
async function inEqualLight([a, b]: Pair, rough: Point): Promise<Point> {
  const whole = rounded(rough)
  const box = overlapOf(a, b, whole)
  const inB = { ...box, left: box.left + whole.x, top: box.top + whole.y }
  const evened = equalised([cropped(a, box), cropped(b, inB)])
  if (!evened) return rough

  const { refine } = await import('./registration/refine.ts')
  const start = { x: rough.x - whole.x, y: rough.y - whole.y }
  const offset = refine(...evened, start, (overlap) => overlap)?.offset
  if (!offset || !(Math.hypot(offset.x - start.x, offset.y - start.y) < 1.5)) return rough
  return { x: whole.x + offset.x, y: whole.y + offset.y }
}

/** The detail of both at a common gain, fading out wherever either is in shadow. Null if they are alike. */
function equalised(pair: Pair): Pair | null {
  const radius = Math.max(2, Math.round(Math.min(pair[0].width, pair[0].height) / 20))
  const smooth = (plane: Plane, by = radius) => boxBlurred(boxBlurred(plane, by), by)
  const [lightOfA, lightOfB] = both(pair, smooth)
  const unlikeness = (one: Plane, other: Plane) =>
    mapped(one, (value, at) => {
      const rival = Number(other.values[at])
      return 1 - Math.min(value, rival) / Math.max(value, rival) || 0
    })
  if (!(meanOf(unlikeness(lightOfA, lightOfB)) > EVEN)) return null

  const near = unlikeness(...both(pair, (plane) => smooth(plane, 1)))
  const shadows = smooth(
    mapped(near, (value) => Number(value > SHADOW)),
    2,
  )
  const detailOf = (plane: Plane, own: Plane, other: Plane) =>
    mapped(plane, (value, at) => {
      const [light, rival] = [Number(own.values[at]), Number(other.values[at])]
      const weight = Math.max(0, 1 - 3 * Number(shadows.values[at]))
      return light > 0 && rival > 0 ? weight * (value - light) * Math.sqrt(rival / light) : 0
    })
  return [detailOf(pair[0], lightOfA, lightOfB), detailOf(pair[1], lightOfB, lightOfA)]
}
