import { z } from 'zod'
import { type DType, type Frame, pixelArrays } from '../../common/frames/frame.ts'
import type { InstrumentTool } from '../contract.ts'
import type { Channel } from './channel-access/channel.ts'
import type { Client } from './channel-access/client.ts'
import type { NumericType } from './channel-access/values.ts'
import type { WaveformOptions } from './options.ts'

/** A number of pixels, or the PV that holds it. */
type Size = number | Channel

export interface WaveformSource {
  readonly name: string
  readonly array: Channel
  readonly width: Size | undefined
  readonly height: Size
  readonly isUnsigned: boolean
}

/** Channel Access has no unsigned short or long, so area detectors send theirs as signed. */
const DTYPES: Record<NumericType, { readonly usual: DType; readonly unsigned?: DType }> = {
  char: { usual: 'uint8' },
  enum: { usual: 'uint16' },
  short: { usual: 'int16', unsigned: 'uint16' },
  long: { usual: 'int32', unsigned: 'uint32' },
  float: { usual: 'float32' },
  double: { usual: 'float64' },
}

export function waveformSource(
  client: Client,
  name: string,
  { pv, width, height = 1, unsigned = false }: WaveformOptions,
): WaveformSource {
  const sizeOf = (size: number | string) => (typeof size === 'string' ? client.channel(size) : size)
  return {
    name,
    array: client.channel(pv, 'arrays'),
    width: width === undefined ? undefined : sizeOf(width),
    height: sizeOf(height),
    isUnsigned: unsigned,
  }
}

/** As many elements as the array now holds. */
export async function readArray(array: Channel, signal: AbortSignal, isUnsigned = false) {
  const { type, data, isValid } = await array.getWaveform(signal)
  const dtype = (isUnsigned && DTYPES[type].unsigned) || DTYPES[type].usual
  return { dtype, values: new pixelArrays[dtype](data), isValid }
}

/** What the array holds now, row by row, as a frame with no scale. */
export async function readFrame(source: WaveformSource, signal: AbortSignal): Promise<Frame> {
  const { name, array, isUnsigned } = source
  const { dtype, values: pixels, isValid } = await readArray(array, signal, isUnsigned)

  if (pixels.length === 0) throw new Error(`${array.name} is empty.`)
  if (!isValid) throw new Error(`${array.name} is in INVALID alarm, so its data can't be trusted.`)

  const height = await currentSize(source.height)
  const width = await currentSize(source.width ?? Math.floor(pixels.length / height))
  if (width * height !== pixels.length) {
    throw new Error(
      `${array.name} holds ${pixels.length} values, not ${width} x ${height}. ` +
        'Check width and height, and that the image is monochrome.',
    )
  }
  return { width, height, geometry: null, dtype, channels: [{ name, pixels }] }
}

export function readWaveformTool(
  sources: readonly WaveformSource[],
): InstrumentTool<{ waveform: string }> {
  const names = sources.map(({ name }) => name)

  return {
    name: 'read_waveform',
    description: `Stores what an array now holds as a frame: ${names.join(', ')}.`,
    effect: 'read',
    input: z.strictObject({ waveform: z.enum(names) }),
    timeoutMs: 60_000,

    async run({ waveform }, operation) {
      const source = sources[names.indexOf(waveform)]
      if (!source) throw new Error(`There is no waveform "${waveform}".`)

      const frame = await readFrame(source, operation.signal)
      return { frame: await operation.keep(frame), width: frame.width, height: frame.height }
    },
  }
}

async function currentSize(size: Size): Promise<number> {
  return typeof size === 'number' ? size : (await size.get()).value
}
