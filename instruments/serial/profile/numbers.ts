import { isOverload, overloadIn } from '../../reading.ts'

/** The part of C's printf that manuals use: `%d`, `%.3f`, `%.6e`, `%+08.2f`. */
export const NUMBER_FORMAT = /^%(\+)?(0\d{1,2})?(?:d|\.(1?\d)([feE]))$/

const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?/i

export interface NumberStyle {
  readonly format?: string
  /** How many of the device's own counts make one unit. */
  readonly scale?: number
  readonly unit?: string
}

/** Numbers in a parameter's unit, to and from the text on the line. */
export interface NumberCodec {
  write(value: number): string
  /** Undefined unless the text is one number, perhaps followed by the unit. */
  read(text: string): number | undefined
  asSent(value: number): number
}

export function numberCodec({ format, scale = 1, unit = '' }: NumberStyle): NumberCodec {
  const print = format ? printerOf(format) : decimals({ maximumSignificantDigits: 12 })
  const write = (value: number) => print(value * scale)
  const inUnits = (counts: number) => Number((counts / scale).toPrecision(15))

  return {
    write,
    asSent: (value) => inUnits(Number(write(value))),
    read(text) {
      const counts = parseNumber(text, unit)
      return counts === undefined || isOverload(counts) ? counts : inUnits(counts)
    },
  }
}

export function parseNumber(text: string, unit = ''): number | undefined {
  const digits = DECIMAL.exec(text)?.[0]
  if (!digits) return overloadIn(text)
  if (!['', unit].includes(text.slice(digits.length).trim())) return undefined

  const value = Number(digits)
  return Number.isFinite(value) ? value : undefined
}

function printerOf(format: string): (value: number) => string {
  const [, plus = '', width = 0, precision = 0, notation = 'f'] = NUMBER_FORMAT.exec(format) ?? []
  const places = Number(precision)
  const print =
    notation === 'f'
      ? decimals({ minimumFractionDigits: places, maximumFractionDigits: places })
      : (value: number) => withExponent(value, places, notation)

  return (value) => {
    const text = print(value)
    const sign = text.startsWith('-') ? '-' : plus
    return sign + text.replace(/^-/, '').padStart(Number(width) - sign.length, '0')
  }
}

/** Unlike `String` and `toFixed`, this never gives an exponent or a negative zero. */
function decimals(digits: Intl.NumberFormatOptions): (value: number) => string {
  return new Intl.NumberFormat('en-US', { ...digits, useGrouping: false, signDisplay: 'negative' })
    .format
}

function withExponent(value: number, places: number, letter: string): string {
  return value
    .toExponential(places)
    .replace(/e([-+])(\d+)/, (_, sign, power) => `${letter}${sign}${power.padStart(2, '0')}`)
}
