/** The pipe to a bridge, as `resources/python/fiducial/bridge/pipe.py` describes it. */
import type { JsonObject } from '../../common/json.ts'

const GREETING = Buffer.from('\0fiducial bridge\0')
const LENGTHS_BYTES = 8

export function encodeMessage(message: JsonObject): Buffer {
  const text = Buffer.from(JSON.stringify(message))
  const lengths = Buffer.alloc(LENGTHS_BYTES)
  lengths.writeUInt32LE(text.length)
  return Buffer.concat([lengths, text])
}

/**
 * Left to the garbage collector, a camera's hundreds of megabytes a second would have it go through
 * the whole heap every few frames. So a chunk is freed once it is read, and a frame's memory reused.
 */
export function freeChunk({ buffer, length }: Buffer): void {
  const sharesMemory = length < buffer.byteLength
  if (!sharesMemory && buffer instanceof ArrayBuffer) buffer.transfer(0)
}

const spares: WeakRef<ArrayBuffer>[] = []

/** Lets a later message have the arrays of one that is no longer needed. */
export function recycle(arrays: ArrayBuffer): void {
  spares.push(new WeakRef(arrays))
}

function memoryFor(bytes: number): ArrayBuffer {
  const spare = bytes > 0 ? spares.pop()?.deref() : undefined
  return spare?.byteLength === bytes ? spare : new ArrayBuffer(bytes)
}

type OnMessage = (message: unknown, arrays: ArrayBuffer) => void

/** Puts messages together. Pixels are copied once. */
export class MessageReader {
  /** Until then, what comes is whatever the interpreter printed as it started. */
  hasGreeted = false
  #seen = Buffer.alloc(0)
  readonly #parts: Generator<Uint8Array, never>
  #part: Uint8Array
  #filled = 0

  constructor(onMessage: OnMessage) {
    this.#parts = partsOfMessages(onMessage)
    this.#part = this.#parts.next().value
  }

  take(chunk: Buffer): void {
    let rest = this.hasGreeted ? chunk : this.#afterGreeting(chunk)

    while (rest.length > 0) {
      const taken = rest.copy(this.#part, this.#filled)
      rest = rest.subarray(taken)
      this.#filled += taken
      if (this.#filled < this.#part.length) return

      this.#filled = 0
      this.#part = this.#parts.next().value
    }
  }

  #afterGreeting(chunk: Buffer): Buffer {
    const seen = Buffer.concat([this.#seen, chunk])
    const start = seen.indexOf(GREETING)
    this.hasGreeted = start >= 0
    this.#seen = seen.subarray(-GREETING.length)
    return seen.subarray(this.hasGreeted ? start + GREETING.length : seen.length)
  }
}

/** Yields each buffer that is to be filled next. */
function* partsOfMessages(onMessage: OnMessage): Generator<Uint8Array, never> {
  const lengths = Buffer.alloc(LENGTHS_BYTES)

  for (;;) {
    yield lengths
    const text = Buffer.allocUnsafe(lengths.readUInt32LE(0))
    const arrayBytes = lengths.readUInt32LE(4)
    const arrays = memoryFor(arrayBytes)

    yield text
    if (arrayBytes > 0) yield new Uint8Array(arrays)
    onMessage(JSON.parse(text.toString()), arrays)
  }
}
