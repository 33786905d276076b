import { createSocket } from 'node:dgram'
import { retryDelayMs } from '../../../common/retries.ts'
import {
  COMMAND,
  encode,
  type Message,
  MessageReader,
  MINOR_VERSION,
  textPayload,
} from './message.ts'
import type { Address, Settings } from './settings.ts'

const BACKOFF = { firstMs: 30, longestMs: 5000 }
const MAX_DATAGRAM_BYTES = 1024

/** Tells a server that lacks the PV to keep quiet. */
const DONT_REPLY = 5

/** In a reply, either of these in place of the server's address means "where this came from". */
const SENDER = [0, 0xffffffff]

const GREETING = encode({ command: COMMAND.version, count: MINOR_VERSION })

/** Asks which server has each PV, ever less often, until one answers. */
export class Search {
  readonly #socket = createSocket('udp4')
  readonly #wanted = new Map<number, { request: Buffer; found(server: Address): void }>()
  readonly #settings: Settings
  readonly #askNameServers: (requests: Buffer) => void
  #timer: NodeJS.Timeout | undefined
  #lastId = 0

  constructor(settings: Settings, askNameServers: (requests: Buffer) => void) {
    this.#settings = settings
    this.#askNameServers = askNameServers

    // An unreachable address or a stray datagram must not end the search at the other addresses.
    this.#socket.on('error', () => undefined)
    this.#socket.on('message', (datagram, { address }) => {
      for (const message of messagesIn(datagram)) this.receive(message, address)
    })
    this.#socket.bind(() => this.#socket.setBroadcast(true))
  }

  find(name: string): Promise<Address> {
    const id = ++this.#lastId
    const request = encode({
      command: COMMAND.search,
      type: DONT_REPLY,
      count: MINOR_VERSION,
      first: id,
      second: id,
      payload: textPayload(name),
    })

    this.#askAfter(0)
    return new Promise((found) => this.#wanted.set(id, { request, found }))
  }

  /** Starts over at the quickest pace. */
  hurry(): void {
    this.#askAfter(0)
  }

  receive({ command, type: port, first: ip, second: id }: Message, sender: string): void {
    if (command !== COMMAND.search) return

    const dotted = [24, 16, 8, 0].map((shift) => (ip >>> shift) & 255).join('.')
    this.#wanted.get(id)?.found({ host: SENDER.includes(ip) ? sender : dotted, port })
    this.#wanted.delete(id)
  }

  close(): Promise<void> {
    clearTimeout(this.#timer)
    this.#wanted.clear()
    return new Promise((resolve) => this.#socket.close(resolve))
  }

  #askAfter(pauseMs: number, failures = 0): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => {
      if (this.#wanted.size === 0) return
      this.#ask([...this.#wanted.values()].map(({ request }) => request))
      this.#askAfter(retryDelayMs(failures, BACKOFF), failures + 1)
    }, pauseMs)
  }

  #ask(requests: readonly Buffer[]): void {
    const datagrams = pack(requests)
    for (const { host, port } of this.#settings.searchAddresses()) {
      for (const datagram of datagrams) this.#socket.send(datagram, port, host)
    }
    this.#askNameServers(Buffer.concat(requests))
  }
}

function pack(requests: readonly Buffer[]): Buffer[] {
  const datagrams: Buffer[] = []
  let current = GREETING

  for (const request of requests) {
    if (current.length + request.length > MAX_DATAGRAM_BYTES) {
      datagrams.push(current)
      current = GREETING
    }
    current = Buffer.concat([current, request])
  }
  return [...datagrams, current]
}

function messagesIn(datagram: Buffer): Message[] {
  try {
    return new MessageReader().push(datagram)
  } catch {
    return []
  }
}
