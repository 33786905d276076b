export type Point = { readonly x: number; readonly y: number }

export const pixelArrays = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
} as const

export type DType = keyof typeof pixelArrays

/** Stored values, row by row from the top. */
export type Pixels =
  | Uint8Array
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | Float32Array
  | Float64Array

export type Channel = { readonly name: string; readonly pixels: Pixels }

/** The pixel-to-stage transform. It is affine, so a camera may be rotated or flipped. */
export type Geometry = {
  readonly unit: string
  /** The stage position of the centre of the first pixel. */
  readonly origin: Point
  /** The stage displacement from one column to the next. */
  readonly perColumn: Point
  /** The stage displacement from one row to the next. */
  readonly perRow: Point
}

export type FrameShape = {
  readonly width: number
  readonly height: number
  /** Null for a picture that has no known scale. */
  readonly geometry: Geometry | null
}

/** An image at full depth. A line scan is a frame of one row. */
export type Frame = FrameShape & {
  readonly dtype: DType
  readonly channels: readonly Channel[]
}

/** A rectangle on the sample, in the imager's length unit. (x, y) is its centre. */
export type Field = Point & {
  readonly width: number
  readonly height: number
  readonly step: number
}

/** A line on the sample, centred on (x, y). The angle is in degrees, from +x toward +y. */
export type Line = Point & {
  readonly length: number
  readonly step: number
  readonly angle: number
}

/** The most pixels that one channel of a frame may hold: 16384 x 8192. */
export const MAX_FRAME_PIXELS = 2 ** 27

/** The largest image file, and the most bytes that all of a frame's channels may hold. */
export const MAX_FRAME_BYTES = 2 ** 30

type SharedArray = { new (buffer: ArrayBufferLike): Pixels; readonly BYTES_PER_ELEMENT: number }

/** Zeros, which workers can read with no copy. */
export function sharedPixels(dtype: DType, length: number): Pixels {
  const PixelArray: SharedArray = pixelArrays[dtype]
  return new PixelArray(new SharedArrayBuffer(length * PixelArray.BYTES_PER_ELEMENT))
}

export function bytesOfPixels(pixels: Pixels): Uint8Array {
  return new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength)
}
