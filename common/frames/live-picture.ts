/** A frame of live view as a window gets it: the part that it shows, and figures of the whole. */
import type { JsonObject } from '../json.ts'
import { type DType, type FrameShape, type Pixels, type Point, pixelArrays } from './frame.ts'
import { type Patch, thinnedSizeOf } from './thin.ts'

export type Saturation = {
  /** The value at which pixels clip. Null if nothing tells it. */
  readonly level: number | null
  /** The camera doesn't tell it, but pixels pile up at the top of a usual bit depth. */
  readonly isInferred: boolean
  /** The greatest value. Null if none is finite. */
  readonly peak: number | null
  /** How many pixels have clipped, and whether that is more than lone hot ones. */
  readonly count: number
  readonly isPatch: boolean
}

export type LiveChannel = {
  readonly name: string
  /** The patch. Each value is the mean of a square of `stride` pixels a side. */
  readonly pixels: Pixels
  /** Unaveraged pixels from all over the frame, for its histogram and its limits. */
  readonly sample: Pixels
  readonly saturation: Saturation
}

export type LivePicture = {
  /** The run that is this spell of live view. */
  readonly run: number
  readonly frame: FrameShape & {
    readonly dtype: DType
    readonly channels: readonly string[]
    readonly source: string
    readonly settings: JsonObject
    readonly at: number
  }
  /** Of this live view, up to and with this frame. */
  readonly tally: { readonly frames: number; readonly exposureMs: number }
  readonly isStreamed: boolean
  readonly position: Point | null
  readonly parameters: Readonly<Record<string, number | string>>
  readonly patch: Patch
  /** Of the patch. Null if that is black or too small. */
  readonly sharpness: number | null
  readonly channels: readonly LiveChannel[]
}

/** So that any type of pixel can be read where it lies. */
const ALIGNMENT = 8

/** The length of a JSON header, that header, and then each channel's pixels and its sample. */
export function packPicture(picture: LivePicture): Uint8Array {
  const channels = picture.channels.map(({ name, saturation, sample }) => {
    return { name, saturation, samples: sample.length }
  })
  const header = new TextEncoder().encode(JSON.stringify({ ...picture, channels }))
  const arrays = picture.channels.flatMap(({ pixels, sample }) => [pixels, sample])
  const parts = [Uint32Array.of(header.length), header, ...arrays]

  const packed = new Uint8Array(parts.reduce((sum, part) => sum + padded(part.byteLength), 0))
  let offset = 0
  for (const { buffer, byteOffset, byteLength } of parts) {
    packed.set(new Uint8Array(buffer, byteOffset, byteLength), offset)
    offset += padded(byteLength)
  }
  return packed
}

type Header = Omit<LivePicture, 'channels'> & {
  readonly channels: readonly (Pick<LiveChannel, 'name' | 'saturation'> & { samples: number })[]
}

export function unpackPicture(packed: ArrayBuffer): LivePicture {
  const length = new DataView(packed).getUint32(0, true)
  const header: Header = JSON.parse(
    new TextDecoder().decode(new Uint8Array(packed, ALIGNMENT, length)),
  )
  const { width, height } = thinnedSizeOf(header.patch)
  let offset = ALIGNMENT + padded(length)

  function take(count: number): Pixels {
    const pixels = new pixelArrays[header.frame.dtype](packed, offset, count)
    offset += padded(pixels.byteLength)
    return pixels
  }

  const channels = header.channels.map(({ name, saturation, samples }) => {
    return { name, saturation, pixels: take(width * height), sample: take(samples) }
  })
  return { ...header, channels }
}

function padded(bytes: number): number {
  return Math.ceil(bytes / ALIGNMENT) * ALIGNMENT
}
