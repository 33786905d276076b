import { endianness } from 'node:os'
import { type Pixels, pixelArrays } from '../../common/frames/frame.ts'
import type { JsonObject } from '../../common/json.ts'
import type { ToolOperation } from '../contract.ts'
import type { BlockSpec } from './profile/schema.ts'

/** An array goes into the record, and to a model, as text. */
const MAX_ARRAY_VALUES = 10_000

/** A tool's result for a binary block: its values, or the frame in which they are kept. */
export async function resultOfBlock(
  bytes: Buffer,
  spec: BlockSpec,
  operation: ToolOperation,
): Promise<JsonObject> {
  const pixels = decodeBlock(bytes, spec)
  const holds = `The block holds ${pixels.length} values`

  if (spec.as === 'array') {
    if (pixels.length > MAX_ARRAY_VALUES) {
      throw new Error(`${holds}, and an array at most ${MAX_ARRAY_VALUES}. Use "as: frame".`)
    }
    return { values: Array.from(pixels, (value) => (Number.isFinite(value) ? value : null)) }
  }

  const { type: dtype, width = pixels.length } = spec
  const height = pixels.length / width
  if (pixels.length === 0) throw new Error('The block is empty.')
  if (!Number.isInteger(height)) throw new Error(`${holds}, which don't make rows of ${width}.`)

  const channels = [{ name: 'value', pixels }]
  const frame = await operation.keep({ width, height, dtype, geometry: null, channels })
  return { frame, width, height }
}

export function decodeBlock(
  bytes: Buffer,
  { type, byteOrder }: Pick<BlockSpec, 'type' | 'byteOrder'>,
): Pixels {
  const size = pixelArrays[type].BYTES_PER_ELEMENT
  if (bytes.length % size !== 0) {
    throw new Error(`The block's ${bytes.length} bytes are not a whole number of ${type} values.`)
  }

  const { buffer } = new Uint8Array(bytes)
  if ((byteOrder === 'big') !== (endianness() === 'BE')) {
    if (size === 2) Buffer.from(buffer).swap16()
    if (size === 4) Buffer.from(buffer).swap32()
    if (size === 8) Buffer.from(buffer).swap64()
  }
  return new pixelArrays[type](buffer)
}
