/** NumPy arrays as Python servers send them in JSON: a `dtype`, a `shape` and `data`. */
import { z } from 'zod'
import { isJsonObject, type Json } from '../../../common/json.ts'

/** `data` is base64 of little-endian bytes, row by row, or else nested lists. */
const EncodedArray = z.object({
  dtype: z.string(),
  shape: z.array(z.int().nonnegative()).min(1),
  data: z.union([z.string(), z.custom<readonly Json[]>(Array.isArray)]),
})

export type EncodedArray = z.infer<typeof EncodedArray>

const KINDS: Readonly<Record<string, string>> = { uint: 'u', int: 'i', float: 'f' }

/** Every array in a value, however deep. */
export function arraysIn(value: Json | undefined): EncodedArray[] {
  if (typeof value !== 'object' || value === null) return []

  const array = asArray(value)
  return array ? [array] : Object.values(value).flatMap(arraysIn)
}

/** The value less the data of its arrays, which is of no use as text. */
export function withoutArrays(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutArrays)
  if (!isJsonObject(value)) return value

  const entries = Object.entries(value).filter(([key]) => key !== 'data' || !asArray(value))
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutArrays(item ?? null)]))
}

/** The array as the bytes of an NPY file, for which there is a reader. */
export function npyOf({ dtype, shape, data }: EncodedArray): Uint8Array {
  const isBase64 = typeof data === 'string'
  const type = isBase64 ? typeCodeOf(dtype) : '<f8'
  const bytes = isBase64 ? Buffer.from(data, 'base64') : doublesOf(data)

  const needed = shape.reduce((count, length) => count * length, Number(type.slice(2)))
  if (bytes.length !== needed) {
    const array = `An array of ${dtype} with shape (${shape.join(', ')})`
    throw new Error(`${array} takes ${needed} bytes, but ${bytes.length} came.`)
  }

  const header = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.join(', ')},)}\n`
  const start = Buffer.from('\x93NUMPY\x01\x00\x00\x00', 'latin1')
  start.writeUInt16LE(header.length, 8)
  return Buffer.concat([start, Buffer.from(header), bytes])
}

function asArray(value: object): EncodedArray | undefined {
  return 'dtype' in value ? EncodedArray.safeParse(value).data : undefined
}

/** NumPy names a type either as `float32` or as `<f4`. */
function typeCodeOf(dtype: string): string {
  if (dtype === 'bool') return '|b1'
  if (/^[<>|=]?[buif][1248]$/.test(dtype)) return dtype.padStart(3, '<')

  const [, kind = '', bits] = /^(u?int|float)(8|16|32|64)$/.exec(dtype) ?? []
  if (!bits) throw new Error(`An array of "${dtype}" is not an image, which holds real numbers.`)
  return `<${KINDS[kind]}${Number(bits) / 8}`
}

function doublesOf(lists: readonly unknown[]): Uint8Array {
  const numbers = lists.flat(3).map((item) => (item === null ? Number.NaN : Number(item)))
  return new Uint8Array(Float64Array.from(numbers).buffer)
}
