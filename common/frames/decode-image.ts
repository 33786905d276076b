import { readSync } from 'node:fs'
import { open, stat } from 'node:fs/promises'
import { InputError, messageOf } from '../errors.ts'
import { channelOf } from './channels.ts'
import {
  type Bytes,
  type Decoder,
  type Raster,
  type SizeCheck,
  sizeCheck,
} from './formats/raster.ts'
import { type Channel, type Frame, type Geometry, MAX_FRAME_BYTES } from './frame.ts'

export type PixelSize = { readonly x: number; readonly y: number; readonly unit: 'um' }

export type ImageFile = {
  readonly frame: Frame
  readonly pages: number
  readonly pixelSize: PixelSize | null
  /** How many rows of the page are an electron microscope's text and scale bar. */
  readonly dataBar: number
}

export type ImageOptions = {
  /** From 0. */
  readonly page?: number
  /** What to call the image in an error. The default is its path. */
  readonly name?: string
  /** A lower limit than that of any frame. */
  readonly mostMegapixels?: number
  /** A data bar is no part of the sample, so it is otherwise cut off. */
  readonly keepDataBar?: boolean
  /** Instead of one page, every channel of a file that keeps each on its own. */
  readonly allChannels?: boolean
}

type Format = { readonly name: string; readonly starts: string[]; load(): Promise<Decoder> }

const loadPicture = async () => onWhole((await import('./formats/png-jpeg.ts')).decodePngOrJpeg)

const FORMATS: readonly Format[] = [
  {
    name: 'TIFF',
    starts: ['II*\0', 'MM\0*', 'II+\0', 'MM\0+'],
    load: async () => (await import('./formats/tiff/tiff.ts')).decodeTiff,
  },
  { name: 'PNG', starts: ['\x89PNG'], load: loadPicture },
  { name: 'JPEG', starts: ['\xff\xd8\xff'], load: loadPicture },
  {
    name: 'NPY',
    starts: ['\x93NUMPY'],
    load: async () => onWhole((await import('./formats/npy.ts')).decodeNpy),
  },
]

/** Works on the calling thread, so it is for workers. The engine's thread calls `readImage`. */
export async function decodeImage(
  source: string | Uint8Array,
  options: ImageOptions = {},
): Promise<ImageFile> {
  const { page = 0, name = typeof source === 'string' ? source : 'The image' } = options

  try {
    const check = sizeCheck(options.mostMegapixels)
    const read = (bytes: Bytes) =>
      options.allChannels ? decodeChannels(bytes, check) : decode(bytes, page, check)
    const raster = await (typeof source === 'string' ? withFile(source, read) : read(source))
    return imageFileOf(options.keepDataBar ? raster : withoutDataBar(raster))
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`) : error
  }
}

/** Only the parts that are asked for are read, so that a stack may be larger than memory. */
async function withFile(path: string, use: (bytes: Bytes) => Promise<Raster>): Promise<Raster> {
  const file = await stat(path).catch(refuseUnreadable)
  if (file.isDirectory()) throw new InputError('this is a folder, not an image file.')
  if (!file.isFile()) throw new InputError('this is not an ordinary file.')

  const handle = await open(path).catch(refuseUnreadable)

  function subarray(start: number, end: number): Uint8Array {
    const length = Math.min(end, file.size) - start
    if (!(length > 0)) return new Uint8Array()

    checkLength(length)
    const part = new Uint8Array(length)
    if (readSync(handle.fd, part, 0, length, start) < length) throw new Error('it has shrunk')
    return part
  }

  try {
    return await use({ length: file.size, subarray })
  } finally {
    await handle.close()
  }
}

/** For a format that can't be read a part at a time. */
function onWhole(
  decoder: (bytes: Uint8Array, page: number, check: SizeCheck) => Promise<Raster> | Raster,
): Decoder {
  return (bytes, page, check) => decoder(bytes.subarray(0, bytes.length), page, check)
}

function refuseUnreadable(error: NodeJS.ErrnoException): never {
  if (error.code === 'ENOENT') throw new InputError('there is no such file.')
  throw new InputError(`the file can't be read (${error.message}).`)
}

function checkLength(size: number): void {
  if (size > MAX_FRAME_BYTES) {
    throw new InputError(`the file is larger than the limit of ${MAX_FRAME_BYTES / 2 ** 30} GiB.`)
  }
}

async function decode(bytes: Bytes, page: number, checkSize: SizeCheck): Promise<Raster> {
  if (bytes.length === 0) throw new InputError('the file is empty.')

  const head = String.fromCharCode(...bytes.subarray(0, 8))
  const format = FORMATS.find(({ starts }) => starts.some((start) => head.startsWith(start)))
  if (format?.name !== 'TIFF') checkLength(bytes.length)
  if (!format) throw new InputError('this is not a TIFF, PNG, JPEG or NPY file.')

  const decoder = await format.load()
  try {
    return await decoder(bytes, page, checkSize)
  } catch (error) {
    if (error instanceof InputError) throw error

    const [cause] = messageOf(error).split('\n')
    throw new InputError(`the ${format.name} file is damaged or truncated (${cause}).`)
  }
}

async function decodeChannels(bytes: Bytes, checkSize: SizeCheck): Promise<Raster> {
  const first = await decode(bytes, 0, checkSize)
  const { width, height, dtype, channelPages = [] } = first
  if (channelPages.length < 2 || first.channels.length > 1) return first

  checkSize(width, height, channelPages.length, dtype)
  const channels: Channel[] = []
  for (const { name, page } of channelPages) {
    const raster = page === 0 ? first : await decode(bytes, page, checkSize)
    if (raster.width !== width || raster.height !== height || raster.dtype !== dtype) {
      throw new InputError(`its channel "${name}" differs from the first in size or type.`)
    }
    const isTaken = channels.some((channel) => channel.name === name)
    const unique = isTaken ? `channel ${channels.length}` : name
    channels.push({ ...channelOf(raster), name: unique })
  }
  return { ...first, channels }
}

function withoutDataBar(raster: Raster): Raster {
  if (!raster.dataBar) return raster

  const height = raster.height - raster.dataBar
  const channels = raster.channels.map(({ name, pixels }) => ({
    name,
    pixels: pixels.slice(0, raster.width * height),
  }))
  return { ...raster, height, channels }
}

function imageFileOf(raster: Raster): ImageFile {
  const { width, height, dtype, channels, pages, pixelSize, dataBar = 0 } = raster
  return {
    frame: { width, height, dtype, channels, geometry: centredGeometry(raster) },
    pages,
    pixelSize: pixelSize && { ...pixelSize, unit: 'um' },
    dataBar,
  }
}

function centredGeometry({ width, height, pixelSize }: Raster): Geometry | null {
  if (!pixelSize) return null
  return {
    unit: 'um',
    origin: { x: ((1 - width) / 2) * pixelSize.x, y: ((1 - height) / 2) * pixelSize.y },
    perColumn: { x: pixelSize.x, y: 0 },
    perRow: { x: 0, y: pixelSize.y },
  }
}
