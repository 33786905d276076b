import { EventEmitter, once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import { retryDelayMs } from '../../../common/retries.ts'
import type { Circuit, Handle } from './circuit.ts'
import { COMMAND, type Message } from './message.ts'

export interface Owner {
  readonly closed: AbortSignal
  findCircuit(): Promise<Circuit>
  onChange(): void
}

export interface Connection {
  readonly circuit: Circuit
  readonly handle: Handle
}

/** One PV, which is found again whenever it is lost. No request outlives its connection. */
export abstract class Pv<Sample = unknown> {
  readonly name: string
  /** The newest sample, which is kept while the PV is away. */
  last: Sample | undefined
  /** Why it is not connected, once a server has had it. */
  problem: string | undefined

  readonly #owner: Owner
  readonly #events = new EventEmitter()
  #connection: Connection | undefined

  constructor(name: string, owner: Owner) {
    this.name = name
    this.#owner = owner
    void this.#stayConnected()
  }

  get isConnected(): boolean {
    return this.#connection?.handle.lost.aborted === false
  }

  /** Aborts, with a ContactLost, when the present connection ends. */
  get lost(): AbortSignal {
    return this.connected().handle.lost
  }

  /** Resolves at the monitor's next event, or after `ms`. */
  async changed(ms: number, signal: AbortSignal): Promise<void> {
    const timer = setTimeout(() => this.#events.emit('change'), ms)
    await once(this.#events, 'change', { signal }).catch(() => undefined)
    clearTimeout(timer)
    signal.throwIfAborted()
  }

  /** Takes the first sample of a new connection. Throws if the PV holds the wrong kind of value. */
  protected abstract begin(connection: Connection): Promise<void>

  /**
   * Writes once, and resolves when the IOC has finished all that the write set off. It calls
   * `onSent` as the value leaves, and before that throws no ContactLost.
   *
   * An IOC serves nothing more on a circuit, not even Stop, while a second such write waits for a
   * first on the same channel. So each write opens a channel of its own.
   */
  protected async write(value: Encoder, signal: AbortSignal, onSent?: () => void): Promise<void> {
    const { circuit, handle } = await beforeSending(async () => {
      const writable = this.writable()
      return { ...writable, handle: await writable.circuit.open(this.name) }
    })

    try {
      const request = { command: COMMAND.writeNotify, ...value(handle) }
      signal.throwIfAborted()
      onSent?.()
      await circuit.request(handle, request, { signal })
    } finally {
      circuit.clear(handle)
    }
  }

  protected connected(): Connection {
    if (this.#connection && this.isConnected) return this.#connection
    throw new ContactLost(`${this.name} is not connected.`)
  }

  protected writable(): Connection {
    const connection = this.connected()
    if (connection.circuit.mayWrite(connection.handle)) return connection
    throw new Error(`${this.name}: access security does not let this user and computer write it.`)
  }

  protected announce(): void {
    this.#events.emit('change')
    this.#owner.onChange()
  }

  async #stayConnected(): Promise<void> {
    const { closed, findCircuit } = this.#owner

    for (let failures = 0; !closed.aborted; failures++) {
      try {
        const lost = await this.#connect(await findCircuit())
        failures = 0
        if (!lost.aborted) await once(lost, 'abort')
        this.problem = messageOf(lost.reason)
      } catch (error) {
        this.problem = messageOf(error)
      }
      this.announce()
      await sleep(retryDelayMs(failures), undefined, { ref: false })
    }
  }

  async #connect(circuit: Circuit): Promise<AbortSignal> {
    const handle = await circuit.open(this.name)

    try {
      await this.begin({ circuit, handle })
    } catch (error) {
      circuit.clear(handle)
      throw error
    }

    this.#connection = { circuit, handle }
    this.problem = undefined
    this.announce()
    return handle.lost
  }
}

/** The part of a write that carries its value. */
type Encoder = (handle: Handle) => Pick<Message, 'type' | 'count' | 'payload'>

/** Another field of a PV's record, or nothing if the server says that there is none. */
export async function openField({ circuit, handle }: Connection, field: string) {
  const name = `${handle.name.replace(/\..*/, '')}.${field}`
  const opened = await circuit.open(name).catch(() => undefined)
  handle.lost.throwIfAborted()
  return opened
}

/** Whether a PV's name stands for its record's value, rather than for another field. */
export function isValueField(name: string): boolean {
  return /^[^.]*(\.(VAL)?\$?)?$/.test(name)
}

/** Whatever goes wrong before a write leaves is a plain failure, and leaves nothing in doubt. */
export async function beforeSending<Result>(prepare: () => Promise<Result>): Promise<Result> {
  try {
    return await prepare()
  } catch (error) {
    throw new Error(`${messageOf(error)} Nothing was sent.`)
  }
}
