import { EventEmitter, once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import { retryDelayMs } from '../../../common/retries.ts'
import { type Circuit, type Handle, REPLY_TIMEOUT_MS } from './circuit.ts'
import { COMMAND } from './message.ts'
import {
  decodeSample,
  decodeWaveform,
  EPOCH_MS,
  encodeValue,
  type NumericType,
  type Sample,
  sampleCode,
  type Waveform,
  waveformCode,
} from './values.ts'

interface Owner {
  readonly closed: AbortSignal
  findCircuit(): Promise<Circuit>
  onChange(): void
}

interface Connection {
  readonly circuit: Circuit
  readonly handle: Handle
  readonly type: NumericType
}

/** One PV, monitored, and found again whenever it is lost. No request outlives its connection. */
export class Channel {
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
    return this.#connected().handle.lost
  }

  /** Asks the server, since a monitor hides changes within the record's deadband. */
  async get(timeoutMs = REPLY_TIMEOUT_MS): Promise<Sample> {
    return this.#get(this.#connected(), timeoutMs)
  }

  /** The first elements or, by default, as many as the array now holds. */
  async getWaveform(signal: AbortSignal, count = 0): Promise<Waveform> {
    const { circuit, handle, type } = this.#connected()
    const request = { command: COMMAND.readNotify, type: waveformCode(type), count }
    return decodeWaveform(type, await circuit.request(handle, request, { signal }))
  }

  /** When the record last processed, in ms since 1970 by the IOC's clock. */
  async updatedAt(): Promise<number> {
    const { stamp } = await this.getWaveform(AbortSignal.timeout(REPLY_TIMEOUT_MS), 1)
    return EPOCH_MS + Number(stamp / 1000n) / 1000
  }

  /**
   * Writes once, and resolves when the IOC has finished all that the write set off. It calls
   * `onSent` as the value leaves, and before that throws no ContactLost.
   *
   * An IOC serves nothing more on a circuit, not even Stop, while a second such write waits for a
   * first on the same channel. So each write opens a channel of its own.
   */
  async put(value: number, signal: AbortSignal, onSent?: () => void): Promise<void> {
    const { circuit, handle, type } = await beforeSending(async () => {
      const writable = this.#writable()
      return { ...writable, handle: await writable.circuit.open(this.name) }
    })

    try {
      signal.throwIfAborted()
      onSent?.()
      const request = { command: COMMAND.writeNotify, ...encodeValue(type, value) }
      await circuit.request(handle, request, { signal })
    } finally {
      circuit.clear(handle)
    }
  }

  /** Writes at once, and resolves when the server has taken the value, not when it has acted. */
  async post(value: number): Promise<void> {
    const { circuit, handle, type } = this.#writable()
    const taken = new AbortController()

    // Only a failure is answered, and ahead of the reply to a later request.
    const request = { command: COMMAND.write, ...encodeValue(type, value) }
    const failure = circuit.request(handle, request, { signal: taken.signal })
    await Promise.race([failure, this.get()]).finally(() => taken.abort())
  }

  /** Resolves at the monitor's next event, or after `ms`. */
  async changed(ms: number, signal: AbortSignal): Promise<void> {
    const timer = setTimeout(() => this.#events.emit('change'), ms)
    await once(this.#events, 'change', { signal }).catch(() => undefined)
    clearTimeout(timer)
    signal.throwIfAborted()
  }

  #connected(): Connection {
    if (this.#connection && this.isConnected) return this.#connection
    throw new ContactLost(`${this.name} is not connected.`)
  }

  #writable(): Connection {
    const connection = this.#connected()
    if (connection.circuit.mayWrite(connection.handle)) return connection
    throw new Error(`${this.name}: access security does not let this user and computer write it.`)
  }

  async #get({ circuit, handle, type }: Connection, timeoutMs: number): Promise<Sample> {
    const request = { command: COMMAND.readNotify, type: sampleCode(type), count: 1 }
    this.last = decodeSample(type, await circuit.request(handle, request, { timeoutMs }))
    return this.last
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
      this.#announce()
      await sleep(retryDelayMs(failures), undefined, { ref: false })
    }
  }

  async #connect(circuit: Circuit): Promise<AbortSignal> {
    const handle = await circuit.open(this.name)
    const { type } = handle

    try {
      if (type === 'string') throw new Error(`${this.name} holds text, not a number or an enum.`)
      await this.#get({ circuit, handle, type }, REPLY_TIMEOUT_MS)
    } catch (error) {
      circuit.clear(handle)
      throw error
    }

    circuit.monitor(handle, sampleCode(type), (event) => {
      this.last = decodeSample(type, event)
      this.#announce()
    })
    this.#connection = { circuit, handle, type }
    this.problem = undefined
    this.#announce()
    return handle.lost
  }

  #announce(): void {
    this.#events.emit('change')
    this.#owner.onChange()
  }
}

/** Whatever goes wrong before a write leaves is a plain failure, and leaves nothing in doubt. */
export async function beforeSending<Result>(prepare: () => Promise<Result>): Promise<Result> {
  try {
    return await prepare()
  } catch (error) {
    throw new Error(`${messageOf(error)} Nothing was sent.`)
  }
}
