/** What a bridge says, as `encoding.py` writes it, and how that becomes the contract's values. */
import {
  type DType,
  type Frame,
  type Pixels,
  type Point,
  pixelArrays,
} from '../../common/frames/frame.ts'
import { geometryAround, type Matrix } from '../../common/frames/matrix.ts'
import type { JsonObject } from '../../common/json.ts'
import type { Count, Parameter, Reading, Spectrum, Value } from '../contract.ts'

export type Failure =
  | { readonly kind: 'input' | 'lost' | 'failed'; readonly text: string }
  | { readonly kind: 'missing'; readonly text: string; readonly module: string }

export type Incoming =
  | { readonly log: string }
  | { readonly described: Description }
  | { readonly id: number; readonly progress: number }
  | { readonly id: number; readonly failure: Failure }
  | { readonly id: number; readonly result: unknown }

export interface Description {
  readonly description: string
  readonly simulated: boolean
  readonly readsDuringCalls: boolean
  readonly connectingMayMove: boolean
  readonly canStop: boolean
  readonly stages: boolean
  readonly parameters: Readonly<Record<string, ParameterDescription>>
  readonly detectors: Readonly<Record<string, DetectorDescription>>
  readonly camera: CameraDescription | null
  readonly tools: readonly ToolDescription[]
}

export interface ParameterDescription {
  readonly description: string
  readonly kind: 'number' | 'choice' | 'text'
  readonly choices: readonly string[]
  readonly unit: string
  /** An end that is null is open. */
  readonly limits: readonly [number | null, number | null] | null
  readonly tolerance: number | null
  readonly resolution: number | null
  readonly isWhole: boolean
  readonly maxBytes: number | null
  readonly follows: boolean
  readonly isAway: boolean
  readonly entails: boolean
  readonly noReadback: boolean
  readonly measuresWhenRead: boolean
  readonly timeoutMs: number | null
  readonly isWritable: boolean
  readonly updatesItself: boolean
  readonly servo: Parameter['servo'] | null
  readonly alsoChanges: Parameter['alsoChanges']
}

export interface DetectorDescription {
  readonly description: string
  readonly unit: string
  readonly stages: boolean
  /** The first detector that has the same trigger, and the first that has the same count time. */
  readonly triggeredAs: string
  readonly timedAs: string | null
}

export interface CameraDescription {
  readonly unit: string
  readonly axes: readonly [string, string] | null
  readonly streams: boolean
  readonly view: View | null
  readonly bitDepth: number | null
  readonly bytesPerPixel: number | null
  readonly refusal: string | null
}

export interface ToolDescription {
  readonly name: string
  readonly description: string
  readonly inputs: Readonly<Record<string, JsonObject>>
  readonly effect: 'read' | 'act'
  readonly operatorOnly: boolean
  readonly moves: readonly string[]
}

type Pair = readonly [number, number]

export interface View {
  readonly width: number
  readonly height: number
  readonly matrix: readonly [Pair, Pair] | null
}

export interface SentImage extends View {
  readonly dtype: DType
  readonly channels: readonly string[]
  readonly at: number
}

interface SentSpectrum {
  readonly dtype: DType
  readonly length: number
  readonly axis: { readonly name: string; readonly unit: string } | null
}

/** A value of null is NaN. */
export type SentReading = { readonly value: Value | null; readonly quality: Reading['quality'] }

export type SentCount = SentReading & {
  readonly image?: SentImage
  readonly spectrum?: SentSpectrum
}

export function readingOf({ value, quality }: SentReading): Reading {
  return { value: value ?? Number.NaN, quality, at: Date.now() }
}

export function countOf(sent: SentCount, arrays: ArrayBufferLike): Count {
  return {
    ...readingOf(sent),
    ...(sent.image && { frame: frameOf(sent.image, arrays) }),
    ...(sent.spectrum && { spectrum: spectrumOf(sent.spectrum, arrays) }),
  }
}

/** With no `place`, as from a detector, the frame has no geometry. */
export function frameOf(
  image: SentImage,
  arrays: ArrayBufferLike,
  place?: { readonly centre: Point; readonly unit: string },
): Frame {
  const { width, height, dtype } = image
  const channelBytes = arrays.byteLength / image.channels.length
  const channels = image.channels.map((name, index) => {
    return { name, pixels: valuesIn(arrays, dtype, index * channelBytes, width * height) }
  })

  const matrix = matrixOf(image)
  const geometry = matrix && place ? geometryAround(place.centre, image, matrix, place.unit) : null
  return { width, height, dtype, channels, geometry }
}

export function matrixOf({ matrix }: View): Matrix | null {
  if (!matrix) return null
  const [column, row] = matrix
  return { perColumn: { x: column[0], y: column[1] }, perRow: { x: row[0], y: row[1] } }
}

function spectrumOf({ dtype, length, axis }: SentSpectrum, arrays: ArrayBufferLike): Spectrum {
  if (!axis) return { values: valuesIn(arrays, dtype, 0, length) }

  const places = new Float64Array(arrays, 0, length)
  const values = valuesIn(arrays, dtype, places.byteLength, length)
  return { values, axis: { ...axis, values: places } }
}

type PixelArrayType = new (buffer: ArrayBufferLike, offset: number, length: number) => Pixels

function valuesIn(arrays: ArrayBufferLike, dtype: DType, offset: number, length: number): Pixels {
  const PixelArray: PixelArrayType = pixelArrays[dtype]
  return new PixelArray(arrays, offset, length)
}
