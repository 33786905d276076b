import { InputError } from '../../errors.ts'
import { COLOUR_CHANNELS } from '../channels.ts'
import {
  type Channel,
  type DType,
  type Frame,
  MAX_FRAME_BYTES,
  MAX_FRAME_PIXELS,
  type Pixels,
  type Point,
  pixelArrays,
} from '../frame.ts'

/** One page of an image file. */
export type Raster = Omit<Frame, 'geometry'> & {
  readonly pages: number
  /** In um. */
  readonly pixelSize: Point | null
  /** How many of its last rows are an electron microscope's text and scale bar. */
  readonly dataBar?: number
  /** If the file keeps each channel on a page of its own: those of its first slice and time. */
  readonly channelPages?: readonly ChannelPage[]
}

export type ChannelPage = { readonly name: string; readonly page: number }

/** A file's content, in memory or read as it is needed. A part is cut short at the file's end. */
export type Bytes = {
  readonly length: number
  subarray(start: number, end: number): Uint8Array
}

/** Its InputErrors give the cause alone. The caller adds the file's name. */
export type Decoder = (bytes: Bytes, page: number, checkSize: SizeCheck) => Promise<Raster> | Raster

/** To be called with the header's figures, before anything is allocated. */
export type SizeCheck = (width: number, height: number, channels: number, dtype: DType) => void

/** The limits of any frame, after a lower one if that is given. */
export function sizeCheck(mostMegapixels = Number.POSITIVE_INFINITY): SizeCheck {
  return (width, height, channels, dtype) => {
    if (width * height > mostMegapixels * 1e6) {
      throw new InputError(`it is over the limit of ${mostMegapixels} megapixels.`)
    }
    checkSize(width, height, channels, dtype)
  }
}

function checkSize(width: number, height: number, channels: number, dtype: DType): void {
  const size = `${width} x ${height} pixels`
  if (!(width * height * channels > 0)) throw new InputError(`the image is empty: ${size}.`)
  if (width * height > MAX_FRAME_PIXELS) {
    throw new InputError(`${size} is more than the limit of ${MAX_FRAME_PIXELS} (16384 x 8192).`)
  }
  if (width * height * channels * pixelArrays[dtype].BYTES_PER_ELEMENT > MAX_FRAME_BYTES) {
    const limit = `${MAX_FRAME_BYTES / 2 ** 30} GiB`
    throw new InputError(`${size} in ${channels} ${dtype} channels is over the limit of ${limit}.`)
  }
}

export function checkPage(page: number, pages: number): void {
  if (Number.isInteger(page) && page >= 0 && page < pages) return

  const has = pages === 1 ? 'only page 0' : `pages 0 to ${pages - 1}`
  throw new InputError(`there is no page ${page}. The file has ${has}.`)
}

export function nameChannels(planes: readonly Pixels[], isColour: boolean): Channel[] {
  return planes.map((pixels, i) => {
    const plainName = planes.length === 1 ? 'grey' : `channel ${i}`
    return { name: (isColour && COLOUR_CHANNELS[i]) || plainName, pixels }
  })
}
