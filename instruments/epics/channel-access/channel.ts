import { type Handle, REPLY_TIMEOUT_MS } from './circuit.ts'
import { COMMAND } from './message.ts'
import { type Connection, Pv } from './pv.ts'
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

/** A PV that holds a number, an enum or an array of numbers. It is monitored. */
export class Channel extends Pv<Sample> {
  /** Asks the server, since a monitor hides changes within the record's deadband. */
  async get(timeoutMs = REPLY_TIMEOUT_MS): Promise<Sample> {
    this.last = await getSample(this.connected(), timeoutMs)
    return this.last
  }

  /** The first elements or, by default, as many as the array now holds. */
  async getWaveform(signal: AbortSignal, count = 0): Promise<Waveform> {
    const { circuit, handle } = this.connected()
    const type = typeOf(handle)
    const request = { command: COMMAND.readNotify, type: waveformCode(type), count }
    return decodeWaveform(type, await circuit.request(handle, request, { signal }))
  }

  /** When the record last processed, in ms since 1970 by the IOC's clock. */
  async updatedAt(): Promise<number> {
    const { stamp } = await this.getWaveform(AbortSignal.timeout(REPLY_TIMEOUT_MS), 1)
    return EPOCH_MS + Number(stamp / 1000n) / 1000
  }

  /** A write with completion. */
  put(value: number, signal: AbortSignal, onSent?: () => void): Promise<void> {
    return this.write((handle) => encodeValue(typeOf(handle), value), signal, onSent)
  }

  /** Writes at once, and resolves when the server has taken the value, not when it has acted. */
  async post(value: number): Promise<void> {
    const { circuit, handle } = this.writable()
    const taken = new AbortController()

    // Only a failure is answered, and ahead of the reply to a later request.
    const request = { command: COMMAND.write, ...encodeValue(typeOf(handle), value) }
    const failure = circuit.request(handle, request, { signal: taken.signal })
    await Promise.race([failure, this.get()]).finally(() => taken.abort())
  }

  protected async begin({ circuit, handle }: Connection): Promise<void> {
    const type = typeOf(handle)
    this.last = await getSample({ circuit, handle })

    circuit.monitor(handle, sampleCode(type), (event) => {
      this.last = decodeSample(type, event)
      this.announce()
    })
  }
}

export async function getSample({ circuit, handle }: Connection, timeoutMs = REPLY_TIMEOUT_MS) {
  const type = typeOf(handle)
  const request = { command: COMMAND.readNotify, type: sampleCode(type), count: 1 }
  return decodeSample(type, await circuit.request(handle, request, { timeoutMs }))
}

function typeOf({ name, type }: Handle): NumericType {
  if (type !== 'string') return type
  throw new Error(`${name} holds text, not a number or an enum. A parameter can have text: true.`)
}
