import { z } from 'zod'
import type { Field } from '../../../common/frames/frame.ts'
import { distance } from '../../../common/frames/geometry.ts'
import { valueAt } from '../../../common/json.ts'
import type { Store } from '../../store/store.ts'
import { MOST_LAG } from '../camera-lag.ts'
import type { TrackInput } from './track-input.ts'

/** What the record already shows, and a run needn't spend images on showing again. */
export const Precedent = z.object({
  /** The camera's frames have been seen to follow the stage at once. */
  isPrompt: z.boolean(),
  /** This reference has been found before, so it shows a sample. */
  isFamiliar: z.boolean(),
  /** Any exposures that the camera may still hold are of the field itself. */
  hasStood: z.boolean(),
})

export type Precedent = z.infer<typeof Precedent>

/** Runs of this imager that share their lab file or their parent with the one now running. */
const EARLIER = `workflow = 'track' AND input ->> 'imager' = @imager AND EXISTS (
  SELECT 1 FROM runs AS own WHERE own.workflow = 'track' AND own.status = 'running'
    AND (own.lab = runs.lab OR own.parent = runs.parent))`

export function precedentOf(
  { runs, frames }: Store,
  { imager, reference }: TrackInput,
  field: Field,
): Precedent {
  const latest = (condition: string, more = {}) =>
    runs.first(`${EARLIER} AND ${condition} ORDER BY id DESC`, { imager, ...more })

  const timed = latest(`result ->> 'lag' IS NOT NULL`)
  const found = latest(`result ->> 'found' AND input ->> 'reference' = @reference`, { reference })
  const recent = frames.where('source = ? ORDER BY id DESC LIMIT ?', imager, MOST_LAG)

  return {
    isPrompt: valueAt(timed?.result, 'lag') === 0,
    isFamiliar: found !== undefined,
    hasStood: recent.every(({ settings: { x, y } }) => {
      return distance({ x: Number(x), y: Number(y) }, field) <= field.step
    }),
  }
}
