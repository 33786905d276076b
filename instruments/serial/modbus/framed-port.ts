import { EventEmitter } from 'node:events'
import type { ByteLink } from '../port.ts'

const EXCEPTION = 0x80
const WRITE_FUNCTIONS = [5, 6, 15, 16]
const LONGEST_FRAME = 256

/**
 * A port for modbus-serial, on one of our links. It passes on one frame for each request: the
 * first with that request's unit and function. Bytes from before the request are dropped.
 */
export class FramedPort extends EventEmitter {
  readonly isOpen = true
  /** What has arrived since the last request. */
  received = Buffer.alloc(0)

  readonly #link: ByteLink
  #request: Buffer | undefined

  constructor(link: ByteLink) {
    super()
    this.#link = link
    link.onData((bytes) => this.#receive(bytes))
  }

  open(done: () => void): void {
    done()
  }

  write(request: Buffer): void {
    this.#request = request
    this.received = Buffer.alloc(0)

    // A broken link is reported by the link itself, and its closing ends the exchange.
    this.#link.write(request).catch(() => undefined)
  }

  #receive(bytes: Buffer): void {
    if (!this.#request) return
    this.received = Buffer.concat([this.received, bytes]).subarray(-2 * LONGEST_FRAME)

    const frame = replyIn(this.received, this.#request.readUInt8(0), this.#request.readUInt8(1))
    if (!frame) return
    this.#request = undefined
    this.emit('data', frame)
  }
}

/** A frame is a unit, a function, then a code, an echo or counted bytes, and two bytes of CRC. */
function replyIn(bytes: Buffer, unit: number, code: number): Buffer | undefined {
  const isReply = (byte = 0) => (byte & ~EXCEPTION) === code
  const start = bytes.findIndex((byte, at) => byte === unit && isReply(bytes[at + 1]))
  if (start < 0) return undefined

  const [, answered = 0, count = 0] = bytes.subarray(start)
  const usualLength = WRITE_FUNCTIONS.includes(code) ? 8 : 5 + count
  const length = answered & EXCEPTION ? 5 : usualLength
  return start + length <= bytes.length ? bytes.subarray(start, start + length) : undefined
}
