import { type Handle, REPLY_TIMEOUT_MS } from './circuit.ts'
import { COMMAND } from './message.ts'
import { type Connection, isValueField, openField, Pv } from './pv.ts'
import {
  decodeText,
  encodeText,
  STRING_BYTES,
  type TextSample,
  type TextType,
  waveformCode,
} from './values.ts'

/** A PV that holds a string, or an array of chars, as a waveform or a name that ends in $ does. */
export class TextChannel extends Pv<TextSample> {
  /** The longest text that it can be given, once it has been seen. */
  maxBytes: number | undefined
  /** A string's field as chars, which tells its true size, and gives a longer text whole. */
  #whole: Handle | undefined

  async get(timeoutMs = REPLY_TIMEOUT_MS): Promise<TextSample> {
    return this.#get(this.connected(), timeoutMs)
  }

  /** A write with completion. The server would cut a text that doesn't fit, so that is refused. */
  async put(text: string, signal: AbortSignal, onSent?: () => void): Promise<void> {
    const problem = this.#whyUnfit(text)
    if (problem) throw new Error(`${this.name} ${problem}. Nothing was sent.`)
    await this.write((handle) => encodeText(typeOf(handle), text), signal, onSent)
  }

  protected async begin(connection: Connection): Promise<void> {
    const { handle } = connection
    const isString = typeOf(handle) === 'string'
    const field = /\.(\w+)$/.exec(this.name)?.[1] ?? 'VAL'
    const whole = isString ? await openField(connection, `${field}$`) : undefined

    this.#whole = whole?.type === 'char' ? whole : undefined
    const sizes = [isString ? STRING_BYTES : handle.capacity, this.#whole?.capacity ?? Infinity]
    this.maxBytes = Math.min(...sizes) - 1
    await this.#get(connection, REPLY_TIMEOUT_MS)
  }

  async #get({ circuit, handle }: Connection, timeoutMs: number): Promise<TextSample> {
    let sample = await getText({ circuit, handle }, timeoutMs)
    const mayBeCut = Buffer.byteLength(sample.value) >= STRING_BYTES - 1
    if (mayBeCut && this.#whole) sample = await getText({ circuit, handle: this.#whole }, timeoutMs)

    // A record's alarm is about its value, and says nothing of a field such as DESC.
    this.last = { ...sample, isValid: sample.isValid || !isValueField(this.name) }
    return this.last
  }

  #whyUnfit(text: string): string | undefined {
    if (text.includes('\0')) return "can't hold a NUL, which would end its text"
    if (Buffer.byteLength(text) <= (this.maxBytes ?? Infinity)) return undefined
    return `holds at most ${this.maxBytes} bytes`
  }
}

export async function getText({ circuit, handle }: Connection, timeoutMs = REPLY_TIMEOUT_MS) {
  const type = typeOf(handle)
  const count = type === 'string' ? 1 : 0
  const request = { command: COMMAND.readNotify, type: waveformCode(type), count }
  return decodeText(type, await circuit.request(handle, request, { timeoutMs }))
}

function typeOf({ name, type, capacity }: Handle): TextType {
  if ((type === 'string' && capacity <= 1) || (type === 'char' && capacity > 1)) return type
  if (type === 'string') throw new Error(`${name} holds a list of texts, and not one.`)
  throw new Error(`${name} holds ${type === 'enum' ? 'an enum' : 'numbers'}, so remove text: true.`)
}
