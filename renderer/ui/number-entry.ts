const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i

/** Reads a typed number, and never guesses: "1,5" could mean 1.5 or 15, so it is neither. */
export function parseNumber(text: string, name: string): number {
  const typed = text.trim().replaceAll('−', '-')
  if (DECIMAL.test(typed) && Number.isFinite(Number(typed))) return Number(typed)

  if (typed === '') throw new Error(`${name}: type a number.`)
  throw new Error(`${name}: "${text.trim()}" is not a number. ${hintFor(typed)}.`)
}

function hintFor(typed: string): string {
  if (typed.includes(',')) return 'Use a point for decimals, and no commas'
  return /\d ?[\p{L}%°]+$/u.test(typed) ? 'Type it like -2.5, with no unit' : 'Type it like -2.5'
}

export function parseCount(text: string, name: string): number {
  const count = parseNumber(text, name)
  if (Number.isInteger(count) && count > 0) return count

  throw new Error(`${name}: ${count} is not a whole number above 0.`)
}
