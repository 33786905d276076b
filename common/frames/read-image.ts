import { offThread } from '../worker/off-thread.ts'
import { channelOf } from './channels.ts'
import { decodeImage, type ImageOptions, type PixelSize } from './decode-image.ts'
import type { DType } from './frame.ts'
import { type Statistics, statisticsOf } from './statistics.ts'

export type { ImageFile, ImageOptions, PixelSize } from './decode-image.ts'

export type ImageSummary = Statistics & {
  readonly width: number
  readonly height: number
  readonly pages: number
  readonly dtype: DType
  readonly channels: string[]
  readonly pixelSize: PixelSize | null
  /** How many of its last rows are a data bar, if it has one. */
  readonly dataBar?: number
}

/** Reads one page of a TIFF, PNG, JPEG or NPY file, given its path or its bytes. */
export const readImage = offThread(import.meta.url, decodeImage)

/** Describes one page as it is stored, without bringing its pixels to this thread. */
export const inspectImage = offThread(import.meta.url, summariseImage)

export { decodeImage }

export async function summariseImage(
  source: string | Uint8Array,
  options: ImageOptions & { readonly channel?: string } = {},
): Promise<ImageSummary> {
  const { frame, pages, pixelSize, dataBar } = await decodeImage(source, {
    ...options,
    keepDataBar: true,
  })
  const measured =
    options.channel === undefined ? frame.channels : [channelOf(frame, options.channel)]

  return {
    width: frame.width,
    height: frame.height,
    pages,
    dtype: frame.dtype,
    channels: frame.channels.map(({ name }) => name),
    ...statisticsOf(measured.map(({ pixels }) => pixels)),
    pixelSize,
    ...(dataBar > 0 && { dataBar }),
  }
}
