import { InputError } from '../../common/errors.ts'
import { channelOf } from '../../common/frames/channels.ts'
import { autoContrast, type Contrast, toGrey } from '../../common/frames/contrast.ts'
import type { Frame, Pixels } from '../../common/frames/frame.ts'
import { offThread } from '../../common/worker/off-thread.ts'
import { type Crop, cropFrame } from './crop.ts'

export type View = Partial<Contrast> & { readonly crop?: Crop; readonly log?: boolean }

/** The log scale spans this ratio between white and the first step above black. */
const LOG_SPAN = 1000

/** A part of a frame's first channel as grey levels, with the values shown as black and white. */
export const renderView = offThread(import.meta.url, drawView)

export function drawView(whole: Frame, view: View): { frame: Frame; contrast: Contrast } {
  const part = view.crop ? cropFrame(whole, view.crop) : whole
  const { pixels } = channelOf(part)
  const automatic = autoContrast(pixels)
  const { low = automatic.low, high = automatic.high } = view
  if (!(low < high)) throw new InputError(`Black, at ${low}, must be below white, at ${high}.`)

  const grey = view.log ? logGrey(pixels, { low, high }) : toGrey(pixels, { low, high })
  const channels = [{ name: 'grey', pixels: new Uint8Array(grey.buffer) }]
  return { frame: { ...part, dtype: 'uint8', channels }, contrast: { low, high } }
}

/** Measured from black, so that zeros and negative values have a place on it. */
function logGrey(pixels: Pixels, { low, high }: Contrast): Uint8ClampedArray {
  const logs = Float32Array.from(pixels, (value) => {
    return Math.log1p((LOG_SPAN * Math.max(value - low, 0)) / (high - low))
  })
  return toGrey(logs, { low: 0, high: Math.log1p(LOG_SPAN) })
}
