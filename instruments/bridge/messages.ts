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

type OnMessage = (message: unknown, arrays: ArrayBufferLike) => void

const NO_ARRAYS = new ArrayBuffer(0)

/** Puts messages together. Pixels are copied once, into memory that workers can share. */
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
    const arrays = arrayBytes > 0 ? new SharedArrayBuffer(arrayBytes) : NO_ARRAYS

    yield text
    if (arrayBytes > 0) yield new Uint8Array(arrays)
    onMessage(JSON.parse(text.toString()), arrays)
  }
}
