const MAX_BLOCK_BYTES = 2 ** 26

const NOTHING = Buffer.alloc(0)

/**
 * Takes one definite-length block of IEEE 488.2 out of a stream: `#`, a digit n, n digits that give
 * a length, and that many bytes. Only the length ends it, so any byte may be inside.
 */
export class BlockReader {
  /** The block, once it is whole. */
  data: Buffer | undefined
  /** Why it can't be read. */
  fault: string | undefined

  #header = NOTHING
  #body: Buffer | undefined
  #received = 0

  get received(): number {
    return this.#received
  }

  /** Returns the bytes that are no part of the block: an echo before it, or a line end after. */
  push(bytes: Buffer): Buffer {
    if (this.data || this.fault) return bytes
    if (!this.#body) return this.#seekHeader(Buffer.concat([this.#header, bytes]))

    const taken = bytes.copy(this.#body, this.#received)
    this.#received += taken
    if (this.#received === this.#body.length) this.data = this.#body
    return bytes.subarray(taken)
  }

  #seekHeader(bytes: Buffer<ArrayBuffer>): Buffer {
    const text = bytes.toString('latin1')
    const start = text.search(/#(\d|$)/)
    this.#header = start < 0 ? NOTHING : bytes.subarray(start)
    if (start < 0) return bytes

    const before = bytes.subarray(0, start)
    const end = start + 2 + Number(text[start + 1] ?? 0)
    if (text.length < end) return before

    const length = text.slice(start + 2, end)
    this.fault = faultIn(length)
    if (this.fault) return before

    this.#body = Buffer.alloc(Number(length))
    return Buffer.concat([before, this.push(bytes.subarray(end))])
  }
}

function faultIn(length: string): string | undefined {
  if (!/^\d+$/.test(length)) return "a block that doesn't give its length"
  if (Number(length) <= MAX_BLOCK_BYTES) return undefined
  return `a block of ${Number(length)} bytes, over the limit of ${MAX_BLOCK_BYTES / 2 ** 20} MB`
}
