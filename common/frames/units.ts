import { InputError } from '../errors.ts'

/** Each length unit as a power of ten of the metre. */
const LENGTH_POWERS = new Map([
  ['m', 0],
  ['cm', -2],
  ['mm', -3],
  ['um', -6],
  ['µm', -6], // The micro sign
  ['μm', -6], // The Greek letter
  ['micron', -6],
  ['microns', -6],
  ['nm', -9],
  ['Å', -10],
  ['angstrom', -10],
  ['pm', -12],
])

/** Six significant figures, without trailing zeros or binary noise: 0.1 + 0.2 reads "0.3". */
export function formatNumber(value: number): string {
  return String(Number(value.toPrecision(6)))
}

/** Rounds away the last binary digits of a value that was computed from numbers of size `scale`. */
export function withoutNoise(value: number, scale: number): number {
  const decimals = 13 - Math.floor(Math.log10(scale))
  return decimals >= 0 && decimals <= 100 ? Number(value.toFixed(decimals)) + 0 : value
}

/** Their sum, as a person would write it. */
export function offsetBy(origin: number, offset: number): number {
  return withoutNoise(origin + offset, Math.abs(origin) + Math.abs(offset))
}

/** A text that could not be told from the sentence around it. */
const NEEDS_QUOTES = /^$|^\s|\s$|\s\s|\p{Cc}/u

/** "12.5 um", or a choice or a text as it is. */
export function formatValue(value: number | string, unit = ''): string {
  if (typeof value === 'string') return NEEDS_QUOTES.test(value) ? JSON.stringify(value) : value
  return `${formatNumber(value)} ${unit}`.trimEnd()
}

/** A unit as it is printed for people: "um" reads "µm". */
export function displayUnit(unit: string): string {
  return unit.replace(/\bu(?=(m|s|rad|A|V|W|J|L)\b)/g, 'µ')
}

/** "12.5 µm" for a page, where the two must stay on one line. */
export function displayAmount(number: string, unit: string): string {
  return `${number}\u00a0${displayUnit(unit)}`
}

export function isLengthUnit(unit: string): boolean {
  return LENGTH_POWERS.has(unit)
}

/** Throws an InputError if the units differ and one of them is not a length. */
export function convertLength(value: number, from: string, to: string): number {
  if (from === to) return value

  // Positive powers of ten are exact, so 65 nm comes out as 0.065 um to the last bit.
  const power = powerOf(from) - powerOf(to)
  return power < 0 ? value / 10 ** -power : value * 10 ** power
}

function powerOf(unit: string): number {
  const power = LENGTH_POWERS.get(unit)
  if (power === undefined) {
    throw new InputError(`"${unit}" is not a unit of length. Use m, cm, mm, um, nm or pm.`)
  }
  return power
}
