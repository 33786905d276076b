import { type DType, type Pixels, pixelArrays } from './frames/frame.ts'
import type { Range } from './numbers.ts'

export type SpectrumAxis = {
  readonly name: string
  readonly unit: string
  readonly values: Float64Array
}

/** A value for each point of an axis, as a multichannel analyser gives. */
export type Spectrum = {
  readonly values: Pixels
  /** Without it, the values are numbered from 0, by channel. */
  readonly axis?: SpectrumAxis
}

/** A spectrum on its way from the engine, with its numbers as bytes. */
export type Packed<About> = About & {
  readonly dtype: DType
  readonly values: Blob
  readonly axis?: Omit<SpectrumAxis, 'values'> & { readonly values: Blob }
}

/** A spectrum is committed in one piece, and a longer one would hold up Stop. */
export const MAX_CHANNELS = 2 ** 20

export async function unpacked<About>({ values, axis, ...about }: Packed<About>) {
  return {
    ...about,
    values: new pixelArrays[about.dtype](await values.arrayBuffer()),
    axis: axis && { ...axis, values: new Float64Array(await axis.values.arrayBuffer()) },
  }
}

export function axisOf({ values, axis }: Spectrum): SpectrumAxis {
  return axis ?? { name: 'channel', unit: '', values: Float64Array.from(values.keys()) }
}

/** NaN if any value is not a finite number. */
export function sumOf(values: Pixels): number {
  let sum = 0
  for (const value of values) sum += value
  return Number.isFinite(sum) ? sum : Number.NaN
}

/** What an axis covers, to the outer edges of its first and last channels. */
export function spanOf({ values }: SpectrumAxis): Range {
  const [first, last] = [edgeBefore(values, 0), edgeBefore(values, values.length)]
  return first < last ? [first, last] : [last, first]
}

/**
 * For drawing: the highest value in each of so many even columns across `span`, so that no line is
 * lost. A column that the spectrum doesn't reach is NaN.
 */
export function inColumns(spectrum: Spectrum, [low, high]: Range, count: number): Float32Array {
  const places = axisOf(spectrum).values
  const columns = new Float32Array(count).fill(Number.NaN)
  const columnOf = (place: number) => ((place - low) / (high - low)) * count

  for (const [channel, value] of spectrum.values.entries()) {
    if (!Number.isFinite(value)) continue

    // A channel has the column that it lies in, and each whose middle it covers.
    const own = Math.floor(columnOf(places[channel] ?? Number.NaN))
    const before = Math.round(columnOf(edgeBefore(places, channel)))
    const after = Math.round(columnOf(edgeBefore(places, channel + 1)))
    const first = Math.max(Math.min(own, before, after), 0)
    const last = Math.min(Math.max(own, before - 1, after - 1), count - 1)

    for (let column = first; column <= last; column++) {
      if (!((columns[column] ?? Number.NaN) >= value)) columns[column] = value
    }
  }
  return columns
}

/** Midway to the channel before. The two ends are as wide as their neighbours. */
function edgeBefore(places: Float64Array, channel: number): number {
  const inner = Math.max(Math.min(channel, places.length - 1), 1)
  const before = places[inner - 1] ?? 0
  const width = (places[inner] ?? before + 1) - before
  return before + width * (channel - inner + 0.5)
}
