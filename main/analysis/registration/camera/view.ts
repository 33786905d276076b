import { binned, both, type Pair } from '../plane.ts'
import { fieldStopIn } from './field-stop.ts'
import { type Mask, paintedOver } from './mask.ts'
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
  return [1, 3, 8].some((bin) => {
    const [a, b] = both(pair, (plane) => binned(plane, bin))
    const [ofA, ofB] = [standardised(a.values), standardised(b.values)]
    const change = ofA.map((value, at) => value - (ofB[at] ?? 0))
    const shared = change.reduce((sum, value, at) => sum + value * (change[at + 1] ?? 0), 0)
    const power = change.reduce((sum, value) => sum + value * value, 0)
    return shared > (3 * power) / Math.sqrt(change.length)
  })
}

function standardised(values: Float32Array): Float32Array {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length
  const spread = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0))
  return values.map((value) => (value - mean) / spread)
}
