import { GeoTIFF, type GeoTIFFImage } from 'geotiff'
import { InputError } from '../../../errors.ts'
import { type DType, MAX_FRAME_BYTES, type Pixels, pixelArrays } from '../../frame.ts'
import {
  type Bytes,
  type ChannelPage,
  checkPage,
  nameChannels,
  type Raster,
  type SizeCheck,
} from '../raster.ts'
import { isSupported, limitedDecoders } from './blocks.ts'
import { pixelSizeOfTiff } from './calibration.ts'
import { dataBarOf } from './electron-microscopes.ts'
import { imageJSetting } from './light-microscopes.ts'
import { omeChannelPages } from './ome.ts'
import { readPlanes } from './planes.ts'
import { TAG, type Tags, TiffFile } from './tags.ts'

const PHOTOMETRIC = { rgb: 2, yCbCr: 6 }
const ALPHA_KINDS = [1, 2]

/** geotiff keeps an entry in memory for each channel of each strip or tile. */
const MOST_BLOCKS = 2 ** 20

/** Tiles reach past an image's edges, and some writers fill out the last strip. */
const MOST_PADDING_BYTES = 2 ** 28
const SPARE_BYTES = 2 ** 24

/** By sample format (unsigned, signed, floating) and bits. */
const DTYPES: Readonly<Record<string, DType>> = {
  '1/32': 'uint32',
  '2/8': 'int8',
  '2/16': 'int16',
  '2/32': 'int32',
  '3/16': 'float32',
  '3/32': 'float32',
  '3/64': 'float64',
}

/** Stored values: min-is-white isn't inverted, and a palette image gives its indices. */
export async function decodeTiff(
  bytes: Bytes,
  page: number,
  checkSize: SizeCheck,
): Promise<Raster> {
  const file = new TiffFile(bytes)
  const directories = file.directories()
  const leading = directories.slice(0, 2).map((offset) => file.tagsAt(offset))
  const [first] = leading

  const stack = first && directories.length === 1 ? stackOf(first, bytes.length) : undefined
  const pages = stack?.pages ?? directories.length
  checkPage(page, pages)

  const index = stack ? 0 : page
  const tags = file.tagsAt(directories[index] ?? 0)
  const image = await openImage(bytes, index)
  completeSamples(image, tags, first ?? tags)
  if (stack) await shiftStrips(image, page * stack.pageBytes)

  return {
    ...(await readPixels(image, bytes.length, checkSize)),
    pages,
    pixelSize: pixelSizeOfTiff(page, tags, leading),
    dataBar: dataBarOf(tags),
    channelPages: channelPagesOf(first ?? tags, pages),
  }
}

/** An ImageJ hyperstack has its channels first, and doesn't name them. */
function channelPagesOf(first: Tags, pages: number): ChannelPage[] {
  const length = Math.min(Number(imageJSetting(first, 'channels') ?? 0), pages)
  const numbered = Array.from({ length }, (_, page) => ({ name: `channel ${page}`, page }))
  return (omeChannelPages(first) ?? numbered).filter(({ page }) => page < pages)
}

async function openImage(bytes: Bytes, index: number): Promise<GeoTIFFImage> {
  const copy = ({ offset, length }: { offset: number; length: number }) =>
    new Uint8Array(bytes.subarray(offset, offset + length)).buffer
  const source = { fetch: async (slices: Parameters<typeof copy>[0][]) => slices.map(copy) }

  const tiff = await GeoTIFF.fromSource(source as Parameters<typeof GeoTIFF.fromSource>[0])
  // geotiff takes the arrays that it loads lazily, such as strip offsets, to be little-endian.
  tiff.parser.eager = !tiff.littleEndian
  return tiff.getImage(index)
}

/** ImageJ's large stacks and MetaMorph's have one directory, and all their pages in a row. */
function stackOf(tags: Tags, fileSize: number) {
  const pages = Number(imageJSetting(tags, 'images') ?? tags.count(TAG.metaMorphPlanes))
  const samples = tags.number(TAG.width) * (tags.number(TAG.samplesPerPixel) || 1)
  const pageBytes =
    tags.number(TAG.height) * Math.ceil((samples * tags.number(TAG.bitsPerSample)) / 8)

  // A program that saves one page of a stack may copy the stack's description.
  const hasRoom = tags.number(TAG.stripOffsets) + 2 * pageBytes <= fileSize
  const isStack = Number.isInteger(pages) && pages > 1 && hasRoom
  return isStack && !(tags.number(TAG.compression) > 1) ? { pages, pageBytes } : undefined
}

async function shiftStrips({ fileDirectory }: GeoTIFFImage, bytes: number): Promise<void> {
  const offsets = Array.from((await fileDirectory.loadValue('StripOffsets')) ?? [], Number)
  const shifted = offsets.map((offset) => offset + bytes)
  fileDirectory.actualizedFields.set(TAG.stripOffsets, shifted)
}

/** geotiff wants a size and a format for each sample, where a file may have one for all, or none. */
function completeSamples(image: GeoTIFFImage, tags: Tags, first: Tags): void {
  const fill = (code: number, value: number) => {
    const length = Math.min(image.getSamplesPerPixel(), MOST_BLOCKS)
    image.fileDirectory.actualizedFields.set(code, new Array<number>(length).fill(value))
  }
  for (const code of [TAG.bitsPerSample, TAG.sampleFormat]) {
    if (tags.count(code) <= 1) fill(code, tags.number(code) || 1)
  }

  // Of two channels, an LSM file has the offset of their sizes where the sizes belong.
  const isLsmPair = first.count(TAG.zeissLsm) > 0 && tags.count(TAG.bitsPerSample) === 2
  if (isLsmPair && image.getBitsPerSample(0) !== image.getBitsPerSample(1)) {
    fill(TAG.bitsPerSample, tags.file.uint(tags.record(TAG.bitsPerSample) ?? 0, 2))
  }
}

async function readPixels(image: GeoTIFFImage, fileSize: number, checkSize: SizeCheck) {
  const width = image.getWidth()
  const height = image.getHeight()
  const dtype = dtypeOf(image)
  checkSize(width, height, image.getSamplesPerPixel(), dtype)

  const mostBytes = blockBytesOf(image, pixelArrays[dtype].BYTES_PER_ELEMENT) + SPARE_BYTES
  await checkBlocks(image, fileSize, mostBytes)
  const pool = limitedDecoders(mostBytes)

  const photometric = await image.fileDirectory.loadValue('PhotometricInterpretation')
  const planes: Pixels[] =
    photometric === PHOTOMETRIC.yCbCr
      ? (await image.readRGB({ interleave: false, pool })).map((plane) => Uint8Array.from(plane))
      : await readPlanes(image, await dataSamplesOf(image), pool)
  const isColour = photometric === PHOTOMETRIC.rgb || photometric === PHOTOMETRIC.yCbCr

  return { width, height, dtype, channels: nameChannels(planes, isColour) }
}

function dtypeOf(image: GeoTIFFImage): DType {
  const format = image.getSampleFormat()
  const bits = image.getBitsPerSample()
  if (format === 1 && bits <= 16) return bits <= 8 ? 'uint8' : 'uint16'

  const dtype = DTYPES[`${format}/${bits}`]
  if (dtype) return dtype

  const kind = ['unsigned', 'signed', 'floating-point'][format - 1] ?? 'complex or untyped'
  throw new InputError(`TIFF files with ${bits}-bit ${kind} samples are not supported.`)
}

function blocksPerPlane(image: GeoTIFFImage): number {
  const across = Math.ceil(image.getWidth() / image.getTileWidth())
  return across * Math.ceil(image.getHeight() / image.getTileHeight())
}

/** What all the strips or tiles come to, unpacked. Throws if they are out of all proportion. */
function blockBytesOf(image: GeoTIFFImage, sampleBytes: number): number {
  const blocks = blocksPerPlane(image) * image.getSamplesPerPixel()
  if (blocks > MOST_BLOCKS) {
    throw new InputError(`its strips or tiles are over the limit of ${MOST_BLOCKS}.`)
  }

  const total = blocks * image.getTileWidth() * image.getTileHeight() * sampleBytes
  const own = image.getWidth() * image.getHeight() * image.getSamplesPerPixel() * sampleBytes
  if (total > 2 * own + MOST_PADDING_BYTES) {
    throw new InputError('its tiles are far larger than the image.')
  }
  return total
}

/** A decoder that is given half a strip may fill in the rest without complaint. */
async function checkBlocks(image: GeoTIFFImage, fileSize: number, mostBytes: number) {
  const directory = image.fileDirectory
  const compression = (await directory.loadValue('Compression')) ?? 1
  if (!isSupported(compression)) {
    throw new InputError(`TIFF compression ${compression} is not supported. Save it with Deflate.`)
  }

  const block = image.isTiled ? 'Tile' : 'Strip'
  const planes = image.planarConfiguration === 2 ? image.getSamplesPerPixel() : 1
  let stored = 0

  for (let i = 0; i < blocksPerPlane(image) * planes; i++) {
    const offset = Number(await directory.loadValueIndexed(`${block}Offsets`, i))
    const length = Number(await directory.loadValueIndexed(`${block}ByteCounts`, i))
    if (!(offset + length <= fileSize)) {
      throw new InputError('the file is truncated: its pixels run past its end.')
    }
    stored += length
  }

  // Each is copied, so many that share their bytes would come to far more than the file.
  if (stored > Math.min(fileSize, MAX_FRAME_BYTES) + mostBytes)
    throw new InputError('its strips or tiles overlap.')
}

/** Every sample but alpha. */
async function dataSamplesOf(image: GeoTIFFImage): Promise<number[]> {
  const count = image.getSamplesPerPixel()
  const extras = Array.from((await image.fileDirectory.loadValue('ExtraSamples')) ?? [], Number)
  const isAlpha = (sample: number) =>
    ALPHA_KINDS.includes(extras[sample - count + extras.length] ?? 0)

  return Array.from({ length: count }, (_, sample) => sample).filter((sample) => !isAlpha(sample))
}
