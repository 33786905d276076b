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

const EVERY_VALUE = new Uint16Array(2 ** 16).map((_, value) => value)

const [SATURATED = 0] = new Uint32Array(Uint8Array.of(255, 32, 32, 255).buffer)

/** RGBA bytes. Layers add up, as light does. A pixel that is NaN in all of them stays clear. */
export function paint(layers: readonly Layer[]): Uint8ClampedArray<ArrayBuffer> {
  const [sum = new Uint32Array(), ...others] = layers.map(paintOne)

  for (const other of others) {
    for (let i = 0; i < sum.length; i++) sum[i] = addColours(sum[i] ?? 0, other[i] ?? 0)
  }
  return new Uint8ClampedArray(sum.buffer)
}

/** All four bytes at once, each stopping at 255. */
function addColours(a: number, b: number): number {
  const low = (a & 0x7f7f7f7f) + (b & 0x7f7f7f7f)
  const carries = ((a & b) | ((a | b) & low)) & 0x80808080
  return low | ((a | b) & 0x80808080) | Math.imul(carries >>> 7, 255)
}

/** A camera's frame has many more pixels than there are values, so each value is painted once. */
function paintOne(layer: Layer): Uint32Array<ArrayBuffer> {
  const { pixels } = layer
  if (!(pixels instanceof Uint16Array) || pixels.length <= 2 * EVERY_VALUE.length)
    return paintEach(layer)

  const colours = paintEach({ ...layer, pixels: EVERY_VALUE })
  const rgba = new Uint32Array(pixels.length)
  for (let i = 0; i < rgba.length; i++) rgba[i] = colours[pixels[i] ?? 0] ?? 0
  return rgba
}

function paintEach({ pixels, contrast: { low, high }, log, colours, marksFrom }: Layer) {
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
  return rgba
}

function mark(rgba: Uint32Array, pixels: Pixels, from: number): void {
  for (let i = 0; i < pixels.length; i++) if ((pixels[i] ?? 0) >= from) rgba[i] = SATURATED
}
