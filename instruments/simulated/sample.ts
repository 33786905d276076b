import type { Field, Point } from '../../common/frames/frame.ts'
import type { Range } from '../contract.ts'
import type { MicroscopeOptions } from './options.ts'
import type { ImageSample } from './paint-image.ts'
import { PATTERN_WIDTH } from './pattern.ts'

/** What lies under the microscope, centred on (0, 0). It is cheap to send to a worker. */
export type Sample = { readonly kind: 'pattern'; readonly seed: number } | ImageSample

const FIELD_PIXELS = 256

export async function openSample(
  { sample, seed, pixelSize }: MicroscopeOptions,
  resolvePath: (path: string) => string,
): Promise<Sample> {
  if (sample === undefined) return { kind: 'pattern', seed }

  const { loadImageSample } = await import('./image-sample.ts')
  return loadImageSample(resolvePath(sample), pixelSize)
}

/** 256 x 256 of the sample's own pixels, or all of a smaller image. */
export function defaultFieldOf(sample: Sample): Pick<Field, 'width' | 'height' | 'step'> {
  const step = sample.kind === 'image' ? Math.min(sample.pixelSize.x, sample.pixelSize.y) : 0.1
  const size = sizeOf(sample)
  const side = (length: number) =>
    Number((Math.min(FIELD_PIXELS, Math.round(length / step)) * step).toPrecision(12))

  return { width: side(size.x), height: side(size.y), step }
}

/** A field as large as the sample fits even when it is centred on a corner. */
export function travelLimitsOf(sample: Sample): Range {
  const size = sizeOf(sample)
  const reach = Math.max(500, Math.ceil(Math.max(size.x, size.y) / 100) * 100)
  return [-reach, reach]
}

function sizeOf(sample: Sample): Point {
  if (sample.kind === 'pattern') return { x: PATTERN_WIDTH, y: PATTERN_WIDTH }
  return { x: sample.width * sample.pixelSize.x, y: sample.height * sample.pixelSize.y }
}
