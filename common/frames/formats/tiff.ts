import { fromArrayBuffer, type GeoTIFF, type GeoTIFFImage } from 'geotiff'
import { InputError } from '../../errors.ts'
import { type DType, type Pixels, pixelArrays } from '../frame.ts'
import { checkPage, nameChannels, type Raster, type SizeCheck } from './raster.ts'
import { isSupported, limitedDecoders } from './tiff-blocks.ts'
import { pixelSizeOfTiff } from './tiff-calibration.ts'
import { readPlanes } from './tiff-planes.ts'

const PHOTOMETRIC = { rgb: 2, yCbCr: 6 }
const ALPHA_KINDS = [1, 2]
const BITS_PER_SAMPLE_TAG = 258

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
  bytes: Uint8Array,
  page: number,
  checkSize: SizeCheck,
): Promise<Raster> {
  const tiff = await fromArrayBuffer(wholeBufferOf(bytes))
  // geotiff takes the arrays that it loads lazily, such as strip offsets, to be little-endian.
  tiff.parser.eager = !tiff.littleEndian

  const pages = await countPages(tiff)
  checkPage(page, pages)

  const image = await tiff.getImage(page)
  const directory = image.fileDirectory
  // The standard's default, which geotiff doesn't apply.
  if (!directory.hasTag('BitsPerSample')) directory.actualizedFields.set(BITS_PER_SAMPLE_TAG, [1])

  const width = image.getWidth()
  const height = image.getHeight()
  const dtype = dtypeOf(image)
  checkSize(width, height, image.getSamplesPerPixel(), dtype)

  const mostBytes = blockBytesOf(image, pixelArrays[dtype].BYTES_PER_ELEMENT) + SPARE_BYTES
  await checkBlocks(image, bytes.length, mostBytes)
  const pool = limitedDecoders(mostBytes)

  const photometric = await directory.loadValue('PhotometricInterpretation')
  const planes: Pixels[] =
    photometric === PHOTOMETRIC.yCbCr
      ? (await image.readRGB({ interleave: false, pool })).map((plane) => Uint8Array.from(plane))
      : await readPlanes(image, await dataSamplesOf(image), pool)
  const isColour = photometric === PHOTOMETRIC.rgb || photometric === PHOTOMETRIC.yCbCr
  const pixelSize = await pixelSizeOfTiff(await tiff.getImage(0), page)

  return { width, height, dtype, channels: nameChannels(planes, isColour), pages, pixelSize }
}

function wholeBufferOf(bytes: Uint8Array): ArrayBuffer {
  const { buffer } = bytes
  const isWhole = buffer instanceof ArrayBuffer && buffer.byteLength === bytes.length
  return isWhole ? buffer : new Uint8Array(bytes).buffer
}

/** geotiff's own count never ends if a damaged file's pages form a loop. */
async function countPages(tiff: GeoTIFF): Promise<number> {
  const offsets = new Set([tiff.firstIFDOffset])
  for (;;) {
    const { nextIFDByteOffset } = await tiff.requestIFD(offsets.size - 1)
    if (nextIFDByteOffset === 0 || offsets.has(nextIFDByteOffset)) return offsets.size
    offsets.add(nextIFDByteOffset)
  }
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
  if (stored > fileSize + mostBytes) throw new InputError('its strips or tiles overlap.')
}

/** Every sample but alpha. */
async function dataSamplesOf(image: GeoTIFFImage): Promise<number[]> {
  const count = image.getSamplesPerPixel()
  const extras = Array.from((await image.fileDirectory.loadValue('ExtraSamples')) ?? [], Number)
  const isAlpha = (sample: number) =>
    ALPHA_KINDS.includes(extras[sample - count + extras.length] ?? 0)

  return Array.from({ length: count }, (_, sample) => sample).filter((sample) => !isAlpha(sample))
}
