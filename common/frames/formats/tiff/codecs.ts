/** LZW and PackBits, as TIFF 6.0 has them. Each gives nothing if there is more than `mostBytes`. */

const CLEAR = 256
const END = 257
const FIRST_ENTRY = 258
const MOST_ENTRIES = 4096

/** Returns the unpacked size, and fills `bytes` if they are given. */
type Follow = (packed: Uint8Array, bytes?: Uint8Array) => number

export const unpackLzw = bounded(followLzw)
export const unpackBits = bounded(followBits)

/** Goes through the codes twice, so that the size is known before anything is allocated. */
function bounded(follow: Follow) {
  return (packed: Uint8Array, mostBytes: number): Uint8Array | undefined => {
    const size = follow(packed)
    if (size > mostBytes) return undefined

    const bytes = new Uint8Array(size)
    follow(packed, bytes)
    return bytes
  }
}

/** Each entry of the table is a stretch of what has been unpacked. */
function followLzw(packed: Uint8Array, bytes?: Uint8Array): number {
  const starts = new Float64Array(MOST_ENTRIES)
  const lengths = new Uint16Array(MOST_ENTRIES).fill(1, 0, CLEAR)
  let entries = FIRST_ENTRY
  let size = 0

  for (let bit = 0; ; ) {
    const width = Math.min(32 - Math.clz32(entries), 12)
    const code = bit + width > packed.length * 8 ? END : bitsAt(packed, bit, width)
    bit += width

    if (code === END) return size
    if (code === CLEAR) {
      entries = FIRST_ENTRY
      continue
    }
    if (code >= entries) throw new Error(`LZW code ${code} is not in the table`)

    const [start, length] = [starts[code] ?? 0, lengths[code] ?? 0]
    if (bytes && code < CLEAR) bytes[size] = code
    else if (bytes) for (let i = 0; i < length; i++) bytes[size + i] = bytes[start + i] ?? 0

    // The next entry is this stretch and the byte that will follow it.
    if (entries < MOST_ENTRIES) {
      starts[entries] = size
      lengths[entries++] = length + 1
    }
    size += length
  }
}

function bitsAt(packed: Uint8Array, bit: number, width: number): number {
  const at = Math.floor(bit / 8)
  const three = ((packed[at] ?? 0) << 16) | ((packed[at + 1] ?? 0) << 8) | (packed[at + 2] ?? 0)
  return (three >> (24 - width - (bit % 8))) & ((1 << width) - 1)
}

/** A header below 128 is followed by so many bytes and one, and one above by a byte to repeat. */
function followBits(packed: Uint8Array, bytes?: Uint8Array): number {
  let size = 0

  for (let at = 0; at < packed.length; ) {
    const header = packed[at++] ?? 0
    if (header === 128) continue

    const length = header < 128 ? header + 1 : 257 - header
    const end = at + (header < 128 ? length : 1)
    if (end > packed.length) throw new Error('a PackBits run is cut short')

    if (header < 128) bytes?.set(packed.subarray(at, end), size)
    else bytes?.fill(packed[at] ?? 0, size, size + length)
    size += length
    at = end
  }
  return size
}
