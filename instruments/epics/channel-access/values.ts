import type { Range } from '../../contract.ts'
import { type Message, textIn } from './message.ts'

// The layouts here are the `dbr_` structures of db_access.h in EPICS Base. All are big-endian.

/** The types in which a server holds a value, in the order of their codes. */
export const FIELD_TYPES = ['string', 'short', 'float', 'enum', 'char', 'long', 'double'] as const

export type FieldType = (typeof FIELD_TYPES)[number]
export type NumericType = Exclude<FieldType, 'string'>

export type TextType = 'string' | 'char'

/** A PV's value, with what its record says about it. */
export interface Sample {
  readonly type: NumericType
  readonly value: number
  /** False in an alarm of INVALID severity. */
  readonly isValid: boolean
  /** A server cuts it to UNIT_BYTES. */
  readonly unit: string
  readonly limits: Range | undefined
  /** The record's PREC. */
  readonly decimals: number
  /** An enum's states, by number. One that has no name is empty. */
  readonly states: readonly string[]
  /** When it arrived, by this computer's clock: an IOC's is often wrong. */
  readonly at: number
}

export type TextSample = Pick<Sample, 'isValid' | 'at'> & { readonly value: string }

export interface Waveform {
  readonly type: NumericType
  readonly isValid: boolean
  /** The record's time stamp, in nanoseconds. */
  readonly stamp: bigint
  /** The elements, little-endian, as typed arrays hold them. */
  readonly data: ArrayBuffer
}

export const UNIT_BYTES = 7

/** MAX_STRING_SIZE, which counts the closing NUL. */
export const STRING_BYTES = 40

/** EPICS counts time from the start of 1990. */
export const EPOCH_MS = Date.UTC(1990, 0)

const TIME = 14
const CONTROL = 28
const INVALID_SEVERITY = 3
const UDF_STATUS = 17
const STATE_BYTES = 26
const MAX_STATES = 16

const TIME_LAYOUTS = {
  string: { start: 12, size: STRING_BYTES },
  char: { start: 15, size: 1 },
  short: { start: 14, size: 2 },
  enum: { start: 14, size: 2 },
  long: { start: 12, size: 4 },
  float: { start: 12, size: 4 },
  double: { start: 16, size: 8 },
} as const

/** The code that asks for a Sample. A double holds every other numeric type exactly. */
export function sampleCode(type: NumericType): number {
  return CONTROL + FIELD_TYPES.indexOf(type === 'enum' ? 'enum' : 'double')
}

export function waveformCode(type: FieldType): number {
  return TIME + FIELD_TYPES.indexOf(type)
}

export function decodeSample(type: NumericType, { payload, count }: Message): Sample {
  const common = { type, isValid: payload.readInt16BE(2) < INVALID_SEVERITY, at: Date.now() }

  if (type === 'enum') {
    const length = Math.min(payload.readUInt16BE(4), MAX_STATES)
    const field = (index: number) => payload.subarray(6 + index * STATE_BYTES)
    const states = Array.from({ length }, (_, index) =>
      textIn(field(index).subarray(0, STATE_BYTES)).trim(),
    )
    const value = field(MAX_STATES).readUInt16BE()
    return { ...common, value, unit: '', limits: undefined, decimals: 0, states }
  }

  return {
    ...common,
    value: count > 0 ? payload.readDoubleBE(80) : Number.NaN,
    unit: textIn(payload.subarray(8, 16)).trim(),
    limits: limitsBetween(payload.readDoubleBE(72), payload.readDoubleBE(64)),
    decimals: payload.readInt16BE(4),
    states: [],
  }
}

export function decodeWaveform(type: NumericType, { payload, count }: Message): Waveform {
  const { start, size } = TIME_LAYOUTS[type]
  const end = start + count * size
  if (count > 0 && end > payload.length) throw new Error('The server sent an array cut short.')

  const data = new Uint8Array(payload.subarray(start, end)).buffer
  if (size === 2) Buffer.from(data).swap16()
  if (size === 4) Buffer.from(data).swap32()
  if (size === 8) Buffer.from(data).swap64()

  const stamp = BigInt(payload.readUInt32BE(4)) * 1_000_000_000n + BigInt(payload.readUInt32BE(8))
  return { type, isValid: payload.readInt16BE(2) < INVALID_SEVERITY, stamp, data }
}

/** A record that has never been given a text is in alarm, but its text is simply empty. */
export function decodeText(type: TextType, { payload, count }: Message): TextSample {
  const { start, size } = TIME_LAYOUTS[type]
  const isValid = payload.readInt16BE(2) < INVALID_SEVERITY || payload.readInt16BE(0) === UDF_STATUS
  return { value: textIn(payload.subarray(start, start + count * size)), isValid, at: Date.now() }
}

/** Chars are sent with their closing NUL, so that nothing of a longer text is left. */
export function encodeText(type: TextType, text: string) {
  const payload = Buffer.alloc(type === 'string' ? STRING_BYTES : Buffer.byteLength(text) + 1)
  payload.write(text)
  return { type: FIELD_TYPES.indexOf(type), count: type === 'string' ? 1 : payload.length, payload }
}

/** The part of a write that carries one value. The server converts it to the field's type. */
export function encodeValue(type: NumericType, value: number) {
  const payload = Buffer.alloc(8)
  if (type === 'enum') payload.writeUInt16BE(value)
  else payload.writeDoubleBE(value)

  return { type: FIELD_TYPES.indexOf(type === 'enum' ? 'enum' : 'double'), count: 1, payload }
}

/** A record with no limits has equal ones, usually 0 and 0. */
export function limitsBetween(low: number, high: number): Range | undefined {
  return low < high && Number.isFinite(high - low) ? [low, high] : undefined
}
