import { getFloat16 } from '@petamoriken/float16'
import { InputError } from '../../errors.ts'
import { type DType, pixelArrays } from '../frame.ts'
import { checkPage, nameChannels, type Raster, type SizeCheck } from './raster.ts'

type Element = {
  readonly dtype: DType
  read(view: DataView, at: number, littleEndian: boolean): number
}

/** By NumPy's type code. A frame has no 64-bit integers, and a double holds them up to 2^53. */
const ELEMENTS: Readonly<Record<string, Element>> = {
  b1: { dtype: 'uint8', read: (view, at) => view.getUint8(at) },
  u1: { dtype: 'uint8', read: (view, at) => view.getUint8(at) },
  i1: { dtype: 'int8', read: (view, at) => view.getInt8(at) },
  u2: { dtype: 'uint16', read: (view, at, little) => view.getUint16(at, little) },
  i2: { dtype: 'int16', read: (view, at, little) => view.getInt16(at, little) },
  u4: { dtype: 'uint32', read: (view, at, little) => view.getUint32(at, little) },
  i4: { dtype: 'int32', read: (view, at, little) => view.getInt32(at, little) },
  u8: { dtype: 'float64', read: (view, at, little) => Number(view.getBigUint64(at, little)) },
  i8: { dtype: 'float64', read: (view, at, little) => Number(view.getBigInt64(at, little)) },
  f2: { dtype: 'float32', read: (view, at, little) => getFloat16(view, at, little) },
  f4: { dtype: 'float32', read: (view, at, little) => view.getFloat32(at, little) },
  f8: { dtype: 'float64', read: (view, at, little) => view.getFloat64(at, little) },
}

export function decodeNpy(bytes: Uint8Array, page: number, checkSize: SizeCheck): Raster {
  const { element, elementBytes, littleEndian, isFortran, shape, data } = parseHeader(bytes)
  const [pages, height, width, samples] = axesOf(shape)
  const channels = samples === 4 ? 3 : samples
  checkSize(width, height, channels, element.dtype)
  checkPage(page, pages)

  const needed = pages * height * width * samples * elementBytes
  if (data.byteLength < needed) {
    throw new InputError(
      `the file is truncated: it has ${data.byteLength} of ${needed} data bytes.`,
    )
  }

  const stride = isFortran
    ? { page: 1, row: pages, column: pages * height, channel: pages * height * width }
    : { page: height * width * samples, row: width * samples, column: samples, channel: 1 }

  const planes = Array.from({ length: channels }, (_, channel) => {
    const pixels = new pixelArrays[element.dtype](width * height)
    for (let y = 0; y < height; y++) {
      const start = page * stride.page + y * stride.row + channel * stride.channel
      for (let x = 0; x < width; x++) {
        const at = (start + x * stride.column) * elementBytes
        pixels[y * width + x] = element.read(data, at, littleEndian)
      }
    }
    return pixels
  })
  const named = nameChannels(planes, channels === 3)
  return { width, height, dtype: element.dtype, channels: named, pages, pixelSize: null }
}

/** After the version and its length, the header is the text of a Python dictionary. */
function parseHeader(bytes: Uint8Array) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const version = view.getUint8(6)
  if (version < 1 || version > 3) throw new InputError(`NPY version ${version} is not supported.`)

  const start = version === 1 ? 10 : 12
  const end = start + (version === 1 ? view.getUint16(8, true) : view.getUint32(8, true))
  if (end > bytes.length) throw new InputError('the file is truncated within its header.')

  const header = new TextDecoder().decode(bytes.subarray(start, end))
  const order = /['"]fortran_order['"]\s*:\s*(True|False)/.exec(header)?.[1]
  const shape = /['"]shape['"]\s*:\s*\(([\d\sL,]*)\)/.exec(header)?.[1]
  if (order === undefined || shape === undefined) throw new InputError('the NPY header is damaged.')

  const [, byteOrder, code = 'record'] = /['"]descr['"]\s*:\s*['"]([<>|=]?)(\w+)/.exec(header) ?? []
  const element = Object.hasOwn(ELEMENTS, code) ? ELEMENTS[code] : undefined
  if (!element) {
    throw new InputError(`the array's type is "${code}". An image holds real numbers or booleans.`)
  }

  return {
    element,
    elementBytes: Number(code.slice(1)),
    littleEndian: byteOrder !== '>',
    isFortran: order === 'True',
    shape: shape.match(/\d+/g)?.map(Number) ?? [],
    data: new DataView(bytes.buffer, bytes.byteOffset + end, bytes.length - end),
  }
}

/** A last axis of 1, 3 or 4 is grey, RGB or RGBA, as in matplotlib. Leading axes count pages. */
function axesOf(shape: number[]): [pages: number, height: number, width: number, samples: number] {
  const hasSamples = shape.length >= 3 && [1, 3, 4].includes(shape.at(-1) ?? 0)
  const axes = hasSamples ? shape.slice(0, -1) : shape
  const width = axes.at(-1)
  const stacks = axes.slice(0, -2).filter((length) => length !== 1)
  if (width === undefined || stacks.length > 1) {
    throw new InputError(`an array of shape (${shape.join(', ')}) is not an image or a stack.`)
  }
  return [stacks[0] ?? 1, axes.at(-2) ?? 1, width, (hasSamples && shape.at(-1)) || 1]
}
