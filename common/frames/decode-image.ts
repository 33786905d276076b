import { readFile, stat } from 'node:fs/promises'
import { InputError, messageOf } from '../errors.ts'
import { type Decoder, type Raster, type SizeCheck, sizeCheck } from './formats/raster.ts'
import { type Frame, type Geometry, MAX_FRAME_BYTES } from './frame.ts'

export type PixelSize = { readonly x: number; readonly y: number; readonly unit: 'um' }

export type ImageFile = {
  readonly frame: Frame
  readonly pages: number
  readonly pixelSize: PixelSize | null
}

export type ImageOptions = {
  /** From 0. */
  readonly page?: number
  /** What to call the image in an error. The default is its path. */
  readonly name?: string
  /** A lower limit than that of any frame. */
  readonly mostMegapixels?: number
}

type Format = { readonly name: string; readonly starts: string[]; load(): Promise<Decoder> }

const loadPicture = async () => (await import('./formats/png-jpeg.ts')).decodePngOrJpeg

const FORMATS: readonly Format[] = [
  {
    name: 'TIFF',
    starts: ['II*\0', 'MM\0*', 'II+\0', 'MM\0+'],
    load: async () => (await import('./formats/tiff.ts')).decodeTiff,
  },
  { name: 'PNG', starts: ['\x89PNG'], load: loadPicture },
  { name: 'JPEG', starts: ['\xff\xd8\xff'], load: loadPicture },
  {
    name: 'NPY',
    starts: ['\x93NUMPY'],
    load: async () => (await import('./formats/npy.ts')).decodeNpy,
  },
]

/** Works on the calling thread, so it is for workers. The engine's thread calls `readImage`. */
export async function decodeImage(
  source: string | Uint8Array,
  options: ImageOptions = {},
): Promise<ImageFile> {
  const { page = 0, name = typeof source === 'string' ? source : 'The image' } = options

  try {
    const bytes = typeof source === 'string' ? await readBytes(source) : source
    return imageFileOf(await decode(bytes, page, sizeCheck(options.mostMegapixels)))
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`) : error
  }
}

async function readBytes(path: string): Promise<Uint8Array> {
  const file = await stat(path).catch(refuseUnreadable)
  if (file.isDirectory()) throw new InputError('this is a folder, not an image file.')
  if (!file.isFile()) throw new InputError('this is not an ordinary file.')

  checkFileSize(file.size)
  return readFile(path).catch(refuseUnreadable)
}

function refuseUnreadable(error: NodeJS.ErrnoException): never {
  if (error.code === 'ENOENT') throw new InputError('there is no such file.')
  throw new InputError(`the file can't be read (${error.message}).`)
}

function checkFileSize(size: number): void {
  if (size === 0) throw new InputError('the file is empty.')
  if (size > MAX_FRAME_BYTES) {
    throw new InputError(`the file is larger than the limit of ${MAX_FRAME_BYTES / 2 ** 30} GiB.`)
  }
}

async function decode(bytes: Uint8Array, page: number, checkSize: SizeCheck): Promise<Raster> {
  checkFileSize(bytes.length)
  const head = String.fromCharCode(...bytes.subarray(0, 8))
  const format = FORMATS.find(({ starts }) => starts.some((start) => head.startsWith(start)))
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

function imageFileOf(raster: Raster): ImageFile {
  const { width, height, dtype, channels, pages, pixelSize } = raster
  return {
    frame: { width, height, dtype, channels, geometry: centredGeometry(raster) },
    pages,
    pixelSize: pixelSize && { ...pixelSize, unit: 'um' },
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
