/** A run's result as its workflow says to show it. */
import { formatNumber } from './frames/units.ts'
import { isJsonObject, type Json, valueAt } from './json.ts'
import type { Presentation, Unit } from './presentation-schema.ts'

/** A series of this name lists finds, which are ringed on the run's maps and not plotted. */
export const HITS = 'hits'

type Presented = { readonly result: Json; readonly presentation: Presentation }

/** Puts a number and its unit together. */
type Join = (number: string, unit: string) => string

const SIGNIFICANT_FIGURES = 4

/** Beyond these, a number is not padded with zeros. */
const MOST_FIXED_DECIMALS = 6

const plainly: Join = (number, unit) => `${number} ${unit}`

/** The result, with text such as "3.153 um" for each number whose unit is known. */
export function resultWithUnits({ result, presentation }: Presented, join = plainly): Json {
  return mapNumbers(result, presentation, (value, unit) => {
    if (unit === 'share') return percent(value)
    if (unit === '°') return `${Number(value.toFixed(2))}°`

    const symbol = symbolOf(unit)
    return symbol ? join(digitsOf(value, unit), symbol) : Number(digitsOf(value, unit))
  })
}

/** For a model, which may pass a number on to a tool. Only digits below a tolerance are dropped. */
export function roundedResult({ result, presentation }: Presented): Json {
  return mapNumbers(result, presentation, (value, unit) => {
    return typeof unit !== 'string' && unit.tolerance > 0 ? Number(digitsOf(value, unit)) : value
  })
}

/** Undefined if the run states none, or if a value that it names is missing from the result. */
export function summaryOf(run: Presented, join = plainly): string | undefined {
  if (run.result === null) return undefined

  const result = resultWithUnits(run, join)
  let isWhole = true
  const line = run.presentation.summary?.replace(/\{([^{}]+)\}/g, (_, path: string) => {
    const value = valueAt(result, path)
    if (value === undefined || typeof value === 'object') isWhole = false
    return typeof value === 'number' ? plainNumber(value) : String(value)
  })
  return isWhole ? line : undefined
}

export function symbolOf(unit: Unit): string {
  if (unit === 'share') return ''
  return typeof unit === 'string' ? unit : unit.unit
}

/** A number with no known unit may be a position or a count, so it keeps its digits. */
export function plainNumber(value: number): string {
  return Number.isInteger(value) ? `${value}` : formatNumber(value)
}

function mapNumbers(
  result: Json,
  { units = {} }: Presentation,
  write: (value: number, unit: Unit) => Json,
): Json {
  const byKey = new Map(Object.entries(units))

  function walk(value: Json, unit: Unit | undefined): Json {
    if (typeof value === 'number') return unit === undefined ? value : write(value, unit)
    if (typeof value !== 'object' || value === null) return value
    if (!isJsonObject(value)) return value.map((item) => walk(item, unit))

    const members = Object.entries(value).flatMap(([key, member]) => {
      return member === undefined ? [] : [[key, walk(member, byKey.get(key) ?? unit)]]
    })
    return Object.fromEntries(members)
  }
  return walk(result, byKey.get('result'))
}

function digitsOf(value: number, unit: Unit): string {
  if (typeof unit === 'string') {
    const isLarge = Math.abs(value) >= 10 ** SIGNIFICANT_FIGURES
    return String(isLarge ? Math.round(value) : Number(value.toPrecision(SIGNIFICANT_FIGURES)))
  }

  const decimals = Math.max(0, Math.ceil(-Math.log10(unit.tolerance)))
  if (!(unit.tolerance > 0) || decimals > 100) return formatNumber(value)

  // Rounding twice keeps -0.001 from reading "-0.00".
  const rounded = Number(value.toFixed(decimals))
  return decimals > MOST_FIXED_DECIMALS ? String(rounded) : rounded.toFixed(decimals)
}

/** Rounded down, since 100% says that nothing was left out. */
function percent(share: number): string {
  return `${Math.floor(Math.round(share * 10_000) / 100)}%`
}
