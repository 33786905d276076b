import { dot } from '../../../../common/numbers.ts'
import type { Plane } from '../../fft.ts'
import { binned, both, mapped, type Pair } from '../plane.ts'
import { fieldStopIn } from './field-stop.ts'
import { type Mask, paintedOver } from './mask.ts'
import { minus } from './scales.ts'
import { shadowsIn } from './shadows.ts'
import { withoutStripes } from './stripes.ts'

/** Two frames of one camera, without those of its flaws that can be known by their looks. */
export type View = {
  /** With no stripes, and with the field stop painted over. */
  readonly pair: Pair
  readonly stop: Mask
  /** The stop and any shadows, which may also be dark things in a sample that has barely moved. */
  readonly shadows: Mask
  /** With those painted over too. */
  readonly unshadowed: Pair
  readonly hasChanged: boolean
}

export function viewOf(frames: Pair): View {
  const stop = fieldStopIn(frames)
  const pair = both(frames, (plane) => paintedOver(withoutStripes(plane, stop), stop))
  const shadows = shadowsIn(pair, stop)
  const unshadowed = both(pair, (plane) => paintedOver(plane, shadows))
  return { pair, stop, shadows, unshadowed, hasChanged: differ(frames) }
}

/** Whether the frames differ by more than noise, which neighbouring cells don't share. */
function differ(pair: Pair): boolean {
  return [1, 2, 4, 8].some((bin) => {
    const [a, b] = both(pair, (plane) => binned(plane, bin))
    const change = minus(standardised(a), standardised(b)).values
    const shared = dot(change.subarray(1), change)
    return shared > (3 * dot(change, change)) / Math.sqrt(change.length)
  })
}

function standardised(plane: Plane): Plane {
  const { values } = plane
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length
  const spread = Math.sqrt(dot(values, values) / values.length - mean ** 2)
  return mapped(plane, (value) => (value - mean) / spread)
}
