import type { Range } from '../../contract.ts'
import { isOverload } from '../../reading.ts'

export const TYPES = ['uint16', 'int16', 'uint32', 'int32', 'float32'] as const
export const WORD_ORDERS = ['high-first', 'low-first'] as const

export type RegisterType = (typeof TYPES)[number]

/** How a value is held: `value = stored * scale + offset`. */
export type Coding = {
  readonly type: RegisterType
  readonly wordOrder: (typeof WORD_ORDERS)[number]
  readonly scale: number
  readonly offset: number
}

const LARGEST_FLOAT = 3.4028234663852886e38

const FORMATS = {
  uint16: { words: 1, range: [0, 2 ** 16 - 1], accessor: 'Uint16' },
  int16: { words: 1, range: [-(2 ** 15), 2 ** 15 - 1], accessor: 'Int16' },
  uint32: { words: 2, range: [0, 2 ** 32 - 1], accessor: 'Uint32' },
  int32: { words: 2, range: [-(2 ** 31), 2 ** 31 - 1], accessor: 'Int32' },
  float32: { words: 2, range: [-LARGEST_FLOAT, LARGEST_FLOAT], accessor: 'Float32' },
} as const

export function wordCount(type: RegisterType): number {
  return FORMATS[type].words
}

/** The values that the register can hold. */
export function rangeOf(coding: Coding): Range {
  const ends = FORMATS[coding.type].range.map((stored) => scaled(stored, coding))
  return [Math.min(...ends), Math.max(...ends)]
}

/** The nearest value on the register's grid, whether or not it is in range. */
export function nearest(value: number, coding: Coding): number {
  return scaled(stored(value, coding), coding)
}

export function encode(value: number, coding: Coding): number[] {
  const { words, range, accessor } = FORMATS[coding.type]
  const number = stored(value, coding)
  if (!(number >= range[0] && number <= range[1])) {
    throw new RangeError(`${value} does not fit a register of type ${coding.type}.`)
  }

  const view = new DataView(new ArrayBuffer(2 * words))
  view[`set${accessor}`](0, number)
  return ordered(
    Array.from({ length: words }, (_, index) => view.getUint16(2 * index)),
    coding,
  )
}

export function decode(words: readonly number[], coding: Coding): number {
  const view = new DataView(new ArrayBuffer(2 * words.length))
  for (const [index, word] of ordered(words, coding).entries()) view.setUint16(2 * index, word)

  const held = view[`get${FORMATS[coding.type].accessor}`](0)
  return isOverload(held) ? held : scaled(held, coding)
}

function stored(value: number, { type, scale, offset }: Coding): number {
  const exact = (value - offset) / scale
  return type === 'float32' ? Math.fround(exact) : Math.round(exact)
}

/** Without binary noise: 3 * 0.1 must be within a limit of 0.3. */
function scaled(number: number, { type, scale, offset }: Coding): number {
  const plain = type === 'float32' ? shortestDecimal(number) : number
  return Number((plain * scale + offset).toPrecision(13))
}

function shortestDecimal(float: number): number {
  for (let digits = 1; digits <= 9; digits++) {
    const decimal = Number(float.toPrecision(digits))
    if (Math.fround(decimal) === float) return decimal
  }
  return float
}

function ordered(words: readonly number[], { wordOrder }: Coding): number[] {
  return wordOrder === 'low-first' ? words.toReversed() : [...words]
}
