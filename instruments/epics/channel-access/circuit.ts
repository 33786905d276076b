import { ContactLost } from '../../../common/errors.ts'
import {
  COMMAND,
  encode,
  HEADER_BYTES,
  type Message,
  MINOR_VERSION,
  type Outgoing,
  textIn,
  textPayload,
} from './message.ts'
import type { Address } from './settings.ts'
import { FIELD_TYPES, type FieldType } from './values.ts'
import { Wire, type WireEvents } from './wire.ts'

/** A PV that is open on a circuit, until `lost` aborts with a ContactLost. */
export interface Handle {
  readonly name: string
  readonly clientId: number
  readonly serverId: number
  readonly type: FieldType
  /** The most elements that it can hold. */
  readonly capacity: number
  readonly lost: AbortSignal
}

export interface Patience {
  readonly signal?: AbortSignal
  readonly timeoutMs?: number
}

interface Listener {
  readonly clientId: number
  reply(message: Message): void
  fail(error: Error): void
}

export const REPLY_TIMEOUT_MS = 5000

const WRITE_RIGHT = 2

/** Monitors follow the value, the alarm, and properties such as limits. */
const EVENT_MASK = 1 | 4 | 8

/** ECA_NORMAL */
const NORMAL = 1

/** By message number in caerr.h of EPICS Base. A status has its severity in the three low bits. */
const STATUS_TEXTS = new Map([
  [6, 'the server is out of memory'],
  [9, "the array is larger than the server's EPICS_CA_MAX_ARRAY_BYTES"],
  [14, 'the server does not know that type'],
  [19, 'the server could not read it'],
  [20, 'the server rejected the write'],
  [22, 'the server rejected the number of elements'],
  [45, 'an earlier write is still under way'],
  [46, 'access security does not let this user and computer read it'],
  [47, 'access security does not let this user and computer write it'],
  [50, "the server can't convert the value"],
])

/** Matches a server's replies to requests. It ends with its connection, and repeats nothing. */
export class Circuit {
  readonly #wire: Wire
  readonly #open = new Map<number, { name: string; rights: number; loss: AbortController }>()
  readonly #listeners = new Map<number, Listener>()
  #lastId = 0

  /** `events` is given the replies to searches, and the circuit's end. */
  constructor(server: Address, quietMs: number, events: WireEvents) {
    this.#wire = new Wire(server, quietMs, {
      onMessage: (message) =>
        message.command === COMMAND.search ? events.onMessage(message) : this.#receive(message),
      onClose: (reason) => {
        events.onClose(reason)
        for (const clientId of this.#open.keys()) this.#lose(clientId, reason)
      },
    })
  }

  async open(name: string): Promise<Handle> {
    const clientId = this.#nextId()
    const loss = new AbortController()
    this.#open.set(clientId, { name, rights: 0, loss })

    const request = { first: clientId, second: MINOR_VERSION, payload: textPayload(name) }
    this.send(encode({ command: COMMAND.createChannel, ...request }))

    try {
      const patience = { timeoutMs: REPLY_TIMEOUT_MS }
      const reply = await this.#replyTo(clientId, { name, clientId }, patience)
      const { second: serverId, count: capacity } = reply
      const type = FIELD_TYPES[reply.type] ?? 'string'
      return { name, clientId, serverId, type, capacity, lost: loss.signal }
    } catch (error) {
      this.#open.delete(clientId)
      throw error
    }
  }

  /** This also makes the server drop a write that it has not yet begun. */
  clear({ serverId, clientId, lost }: Handle): void {
    if (lost.aborted) return
    this.send(encode({ command: COMMAND.clearChannel, first: serverId, second: clientId }))
    this.#lose(clientId, 'it was closed')
  }

  mayWrite({ clientId }: Handle): boolean {
    return ((this.#open.get(clientId)?.rights ?? 0) & WRITE_RIGHT) !== 0
  }

  async request(handle: Handle, request: Outgoing, patience: Patience): Promise<Message> {
    handle.lost.throwIfAborted()
    patience.signal?.throwIfAborted()

    const id = this.#nextId()
    this.send(encode({ ...request, first: handle.serverId, second: id }))

    const reply = await this.#replyTo(id, handle, patience)
    if (reply.first !== NORMAL) throw new Error(`${handle.name}: ${explainStatus(reply.first)}.`)
    return reply
  }

  /** Follows a PV's first element, until the handle is lost. */
  monitor(handle: Handle, type: number, onEvent: (message: Message) => void): void {
    const { clientId, serverId: first } = handle
    const id = this.#nextId()
    const payload = Buffer.alloc(16)
    payload.writeUInt16BE(EVENT_MASK, 12)

    this.#listeners.set(id, {
      clientId,
      reply: (event) => event.first === NORMAL && event.payload.length > 0 && onEvent(event),
      fail: () => this.#listeners.delete(id),
    })
    this.send(encode({ command: COMMAND.eventAdd, type, count: 1, first, second: id, payload }))
  }

  send(bytes: Buffer): void {
    this.#wire.send(bytes)
  }

  close(): void {
    this.#wire.close()
  }

  #nextId(): number {
    do this.#lastId = (this.#lastId + 1) % 2 ** 32
    while (this.#open.has(this.#lastId) || this.#listeners.has(this.#lastId))
    return this.#lastId
  }

  async #replyTo(id: number, owner: Pick<Handle, 'name' | 'clientId'>, patience: Patience) {
    const { signal, timeoutMs } = patience
    const { promise, resolve, reject } = Promise.withResolvers<Message>()
    const abort = () => reject(signal?.reason)
    const giveUp = () => reject(new ContactLost(`${owner.name}: the server does not answer.`))
    const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs)

    signal?.addEventListener('abort', abort)
    this.#listeners.set(id, { clientId: owner.clientId, reply: resolve, fail: reject })
    try {
      return await promise
    } finally {
      clearTimeout(timer)
      signal?.removeEventListener('abort', abort)
      this.#listeners.delete(id)
    }
  }

  #receive(message: Message): void {
    const { command, first, second } = message
    const channel = this.#open.get(first)

    switch (command) {
      case COMMAND.readNotify:
      case COMMAND.writeNotify:
      case COMMAND.eventAdd:
        this.#listeners.get(second)?.reply(message)
        break
      case COMMAND.createChannel:
        this.#listeners.get(first)?.reply(message)
        break
      case COMMAND.accessRights:
        if (channel) channel.rights = second
        break
      case COMMAND.createChannelFailed:
      case COMMAND.serverDisconnect:
        this.#lose(first, 'its server no longer offers it')
        break
      case COMMAND.error:
        this.#receiveError(message)
    }
  }

  /** An error holds the header of the request that failed, and then the server's own words. */
  #receiveError({ second: status, payload }: Message): void {
    const listener = this.#listeners.get(payload.readUInt32BE(12))
    if (!listener) return

    const name = this.#open.get(listener.clientId)?.name
    const words = textIn(payload.subarray(HEADER_BYTES))
    listener.fail(new Error(`${name}: ${explainStatus(status)}${words && ` (${words})`}.`))
  }

  #lose(clientId: number, reason: string): void {
    const channel = this.#open.get(clientId)
    if (!channel) return

    const error = new ContactLost(`${channel.name}: ${reason}.`)
    this.#open.delete(clientId)
    channel.loss.abort(error)
    for (const listener of this.#listeners.values()) {
      if (listener.clientId === clientId) listener.fail(error)
    }
  }
}

function explainStatus(status: number): string {
  return STATUS_TEXTS.get(status >> 3) ?? `the server answered with status ${status}`
}
