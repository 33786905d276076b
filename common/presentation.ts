/** A run's result as its workflow says to show it. */
import { formatNumber } from './frames/units.ts'
import { isJsonObject, type Json, valueAt } from './json.ts'
import type { Presentation, Unit } from './presentation-schema.ts'

/** A series of this name lists finds, which are ringed on the run's maps and not plotted. */
export const HITS = 'hits'

export type Presented = { readonly result: Json; readonly presentation: Presentation }

/** Puts a number and its unit together. */
type Join = (number: string, unit: string) => string

const SIGNIFICANT_FIGURES = 4

/** Beyond these, a number is not padded with zeros. */
const MOST_FIXED_DECIMALS = 6

/** A model is given one of a result's `plotted` members only if it takes no more characters. */
const MOST_FOR_MODEL = 4000

const VOUCHERS = ['found', 'reliable', 'confirmed']

const plainly: Join = (number, unit) => `${number} ${unit}`

/** The result, with text such as "3.153 um" for each number whose unit is known. */
export function resultWithUnits(run: Presented, join = plainly): Json {
  const { presentation } = run
  return mapNumbers(withoutPlotted(run), presentation, (value, unit) => {
    if (unit === 'share') return percent(value)
    if (unit === '°') return `${Number(value.toFixed(2))}°`

    const symbol = symbolOf(unit)
    return symbol ? join(digitsOf(value, unit), symbol) : Number(digitsOf(value, unit))
  })
}

/** As `resultWithUnits`, without the words of a warning, which is shown above it. */
export function figuresOf(
  run: Presented & { readonly ending?: string | null },
  join = plainly,
): Json {
  const result = resultWithUnits(run, join)
  const warning = run.ending === 'warning' && warningOf(result)
  if (!warning || !isJsonObject(result)) return result

  const isTold = (key: string, value: unknown) =>
    ['reason', 'note', 'warning'].includes(key) && warning.includes(String(value))
  return Object.fromEntries(Object.entries(result).filter(([key, value]) => !isTold(key, value)))
}

/** For a model, which may pass a number on to a tool. Only digits below a tolerance are dropped. */
export function roundedResult(run: Presented): Json {
  return mapNumbers(withoutPlotted(run, MOST_FOR_MODEL), run.presentation, (value, unit) => {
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

/**
 * Why a result is not to be taken at its word: its own `warning`, and its `reason` or `note` if it
 * is not found, reliable or confirmed.
 */
export function warningOf(result: Json): string | undefined {
  if (!isJsonObject(result)) return undefined

  const denied = VOUCHERS.find((key) => result[key] === false)
  const stated = [denied && (result.reason ?? result.note), result.warning].filter(
    (text) => typeof text === 'string' && text !== '',
  )
  if (stated.length > 0) return stated.join(' ')
  return denied && (denied === 'found' ? 'Nothing was found.' : `The result is not ${denied}.`)
}

export function symbolOf(unit: Unit): string {
  if (unit === 'share') return ''
  return typeof unit === 'string' ? unit : unit.unit
}

/** A number with no known unit may be a position or a count, so it keeps its digits. */
export function plainNumber(value: number): string {
  return Number.isInteger(value) ? `${value}` : formatNumber(value)
}

/** The result without those of its `plotted` members whose JSON is longer than `most`. */
function withoutPlotted({ result, presentation: { plotted } }: Presented, most = 0): Json {
  if (!plotted || !isJsonObject(result)) return result

  const isKept = ([key, member]: [string, Json | undefined]) =>
    !plotted.includes(key) || (most > 0 && JSON.stringify(member ?? null).length <= most)
  return Object.fromEntries(Object.entries(result).filter(isKept))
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
