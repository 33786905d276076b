/**
 * Unpacks a TIFF's strips or tiles, up to what its header accounts for. geotiff's own decoders
 * unpack without end, so a file of a few megabytes could take all memory.
 */
import zlib from 'node:zlib'
import { BaseDecoder, getDecoder, type Pool } from 'geotiff'
import { errorCode, InputError } from '../../../errors.ts'
import { unpackBits, unpackLzw } from './codecs.ts'

type Parameters = ConstructorParameters<typeof BaseDecoder>[0]
type Unpack = (packed: Uint8Array, mostBytes: number) => Uint8Array | undefined

const JPEG = 7
const UNCOMPRESSED = 1

const inflate = withinZlib((packed, limit) => zlib.inflateSync(packed, limit))

/** By the value of the Compression tag. Each gives nothing if there is more than `mostBytes`. */
const UNPACKERS: Readonly<Record<number, Unpack>> = {
  5: unpackLzw,
  8: inflate,
  32773: unpackBits,
  32946: inflate,
  50000: withinZlib((packed, limit) => zlib.zstdDecompressSync(packed, limit)),
}

export function isSupported(compression: number): boolean {
  return compression === UNCOMPRESSED || compression === JPEG || compression in UNPACKERS
}

/** For geotiff's `pool` option, of which it uses this one method. */
export function limitedDecoders(mostBytes: number): Pool {
  const bindParameters = (compression: number, parameters: Parameters) =>
    new LimitedDecoder(compression, parameters, mostBytes)

  return { bindParameters } as unknown as Pool
}

class LimitedDecoder extends BaseDecoder {
  readonly #compression: number
  #bytesLeft: number

  constructor(compression: number, parameters: Parameters, mostBytes: number) {
    super(parameters)
    this.#compression = compression
    this.#bytesLeft = mostBytes
  }

  override async decodeBlock(block: ArrayBufferLike): Promise<ArrayBufferLike> {
    if (this.#compression === UNCOMPRESSED) return block

    const packed = new Uint8Array(block)
    if (this.#compression === JPEG) {
      this.#take(jpegBytes(packed))
      return (await getDecoder(JPEG, this.parameters)).decodeBlock(block)
    }

    const unpack = this.#bytesLeft > 0 ? UNPACKERS[this.#compression] : undefined
    const unpacked = unpack?.(packed, this.#bytesLeft)
    this.#take(unpacked?.length ?? Number.POSITIVE_INFINITY)
    return new Uint8Array(unpacked ?? []).buffer
  }

  #take(bytes: number): void {
    this.#bytesLeft -= bytes
    if (this.#bytesLeft < 0) throw new InputError('its pixels unpack to more than its header says.')
  }
}

function withinZlib(
  unpack: (packed: Uint8Array, limit: { maxOutputLength: number }) => Uint8Array,
): Unpack {
  return (packed, maxOutputLength) => {
    try {
      return unpack(packed, { maxOutputLength })
    } catch (error) {
      if (errorCode(error) === 'ERR_BUFFER_TOO_LARGE') return undefined
      throw error
    }
  }
}

/** What a JPEG's frame header claims. Each segment before it begins with a mark and its length. */
function jpegBytes({ buffer }: Uint8Array): number {
  const view = new DataView(buffer)
  const isFrame = (mark: number) => mark >= 0xffc0 && mark <= 0xffc2

  let at = 2
  while (!isFrame(view.getUint16(at))) {
    const isPadding = view.getUint16(at) === 0xffff
    at += isPadding ? 1 : 2 + view.getUint16(at + 2)
  }
  return view.getUint16(at + 5) * view.getUint16(at + 7) * view.getUint8(at + 9)
}
