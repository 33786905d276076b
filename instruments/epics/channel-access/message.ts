import { MAX_FRAME_BYTES } from '../../../common/frames/frame.ts'

/** Protocol 4.13 has searches over TCP, and arrays of their present length. */
export const MINOR_VERSION = 13

/** The `CA_PROTO_` commands that a client needs, from caProto.h in EPICS Base. */
export const COMMAND = {
  version: 0,
  eventAdd: 1,
  write: 4,
  search: 6,
  error: 11,
  clearChannel: 12,
  readNotify: 15,
  createChannel: 18,
  writeNotify: 19,
  clientName: 20,
  hostName: 21,
  accessRights: 22,
  echo: 23,
  createChannelFailed: 26,
  serverDisconnect: 27,
} as const

/** What `type`, `count` and the two parameters mean depends on the command. */
export interface Message {
  readonly command: number
  readonly type: number
  readonly count: number
  readonly first: number
  readonly second: number
  readonly payload: Buffer
}

export type Outgoing = Pick<Message, 'command'> & Partial<Message>

export const HEADER_BYTES = 16
const EXTENDED_HEADER_BYTES = 24

/** As a payload's size, this says that the real size and count follow the header. */
const EXTENDED = 0xffff

/** The largest frame, with its alarm state and time stamp. */
const MAX_PAYLOAD_BYTES = MAX_FRAME_BYTES + 16

export function encode(message: Outgoing): Buffer {
  const { command, type = 0, count = 0, first = 0, second = 0, payload } = message
  const size = Math.ceil((payload?.length ?? 0) / 8) * 8
  const isExtended = size >= EXTENDED || count >= EXTENDED
  const start = isExtended ? EXTENDED_HEADER_BYTES : HEADER_BYTES
  const bytes = Buffer.alloc(start + size)

  bytes.writeUInt16BE(command, 0)
  bytes.writeUInt16BE(isExtended ? EXTENDED : size, 2)
  bytes.writeUInt16BE(type, 4)
  bytes.writeUInt16BE(isExtended ? 0 : count, 6)
  bytes.writeUInt32BE(first, 8)
  bytes.writeUInt32BE(second, 12)
  if (isExtended) {
    bytes.writeUInt32BE(size, 16)
    bytes.writeUInt32BE(count, 20)
  }
  payload?.copy(bytes, start)
  return bytes
}

export function textPayload(text: string): Buffer {
  return Buffer.from(`${text}\0`)
}

/** A C string, which may also fill its field with no terminator. */
export function textIn(field: Buffer): string {
  const end = field.indexOf(0)
  return field.toString('utf8', 0, end < 0 ? field.length : end)
}

/** Cuts a stream into messages. A large one is joined once, when all of it has come. */
export class MessageReader {
  #chunks: Buffer[] = []
  #length = 0
  #needed = HEADER_BYTES

  /** The messages that this chunk completes. Throws at the header of one that is too large. */
  push(chunk: Buffer): Message[] {
    this.#chunks.push(chunk)
    this.#length += chunk.length
    if (this.#length < this.#needed) return []

    const messages: Message[] = []
    let rest = Buffer.concat(this.#chunks)

    for (let size = sizeOfNext(rest); size <= rest.length; size = sizeOfNext(rest)) {
      messages.push(decode(rest.subarray(0, size)))
      rest = rest.subarray(size)
    }

    this.#chunks = rest.length > 0 ? [rest] : []
    this.#length = rest.length
    this.#needed = sizeOfNext(rest)
    return messages
  }
}

/** The size of the first message or, while its header is incomplete, of that header. */
function sizeOfNext(bytes: Buffer): number {
  if (bytes.length < HEADER_BYTES) return HEADER_BYTES
  if (bytes.readUInt16BE(2) !== EXTENDED) return HEADER_BYTES + bytes.readUInt16BE(2)
  if (bytes.length < EXTENDED_HEADER_BYTES) return EXTENDED_HEADER_BYTES

  const size = bytes.readUInt32BE(16)
  if (size > MAX_PAYLOAD_BYTES) {
    throw new Error(`a message of ${size} bytes is over the limit of ${MAX_PAYLOAD_BYTES}`)
  }
  return EXTENDED_HEADER_BYTES + size
}

function decode(bytes: Buffer): Message {
  const isExtended = bytes.readUInt16BE(2) === EXTENDED
  return {
    command: bytes.readUInt16BE(0),
    type: bytes.readUInt16BE(4),
    count: isExtended ? bytes.readUInt32BE(20) : bytes.readUInt16BE(6),
    first: bytes.readUInt32BE(8),
    second: bytes.readUInt32BE(12),
    payload: bytes.subarray(isExtended ? EXTENDED_HEADER_BYTES : HEADER_BYTES),
  }
}
