/** Stored values as colours. */
import type { Contrast } from '../../common/frames/contrast.ts'
import type { Pixels } from '../../common/frames/frame.ts'
import type { Colours } from './colour-maps.ts'

export type Layer = {
  readonly pixels: Pixels
  readonly contrast: Contrast
  readonly log: boolean
  readonly colours: Colours
  /** Values from this one up are shown as saturated. */
  readonly marksFrom?: number | null
}

/** What a log scale spans when its lower limit is zero or less, and so has no logarithm. */
const LOG_SPAN = 1000

const [SATURATED = 0] = new Uint32Array(Uint8Array.of(255, 32, 32, 255).buffer)

/** RGBA bytes. Layers add up, as light does. A pixel that is NaN in all of them stays clear. */
export function paint(layers: readonly Layer[]): Uint8ClampedArray<ArrayBuffer> {
  const [sum = new Uint8ClampedArray(), ...others] = layers.map(paintOne)

  for (const other of others) {
    for (let i = 0; i < sum.length; i++) sum[i] = (sum[i] ?? 0) + (other[i] ?? 0)
  }
  return sum
}

function paintOne({ pixels, contrast: { low, high }, log, colours, marksFrom }: Layer) {
  const rgba = new Uint32Array(pixels.length)
  const span = high - low
  const knee = low > 0 ? low : span / LOG_SPAN
  const gain = 255 / (log ? Math.log(1 + span / knee) : span)

  for (let i = 0; i < pixels.length; i++) {
    const above = Math.min(Math.max((pixels[i] ?? 0) - low, 0), span)
    if (Number.isNaN(above)) continue

    const level = gain * (log ? Math.log(1 + above / knee) : above)
    rgba[i] = colours[(level + 0.5) | 0] ?? 0
  }

  if (typeof marksFrom === 'number') mark(rgba, pixels, marksFrom)
  return new Uint8ClampedArray(rgba.buffer)
}

function mark(rgba: Uint32Array, pixels: Pixels, from: number): void {
  for (let i = 0; i < pixels.length; i++) if ((pixels[i] ?? 0) >= from) rgba[i] = SATURATED
}
