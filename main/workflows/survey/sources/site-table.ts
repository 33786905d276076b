/** Sites in rows, as spreadsheets and scripts save them. */
import { distance } from 'fastest-levenshtein'
import { InputError } from '../../../../common/errors.ts'
import { displayUnit, isLengthUnit } from '../../../../common/frames/units.ts'
import { suggestName } from '../../../../common/nearest-name.ts'
import { isNumeric, numbersOf, type Row } from '../../../../common/text/number-table.ts'
import type { Value } from '../../../../instruments/contract.ts'
import type { LabParameter } from '../../../executor/lab-parameter.ts'
import type { Site } from '../survey-input.ts'
import { inUnitOf, type Microscope, plain } from './microscope.ts'
import { type Column, siteTableIn, type Table } from './table-layout.ts'

/** The best first. */
const NAME_TITLES = [
  'name',
  'label',
  'sitename',
  'positionname',
  'site',
  'position',
  'pos',
  'well',
  'id',
]

/** As a spreadsheet or ImageJ's Summarize adds below a table. */
const SUMMARY = /^(totals?|sum|mean|average):?$/i

const MAY_BE_FOCUS = /(^|[^a-z])z([^a-z]|$)|^focus$|^(pfs|af|focus)\W*offset$/i

/** Such as 1,250: a thousand and more to some, and little over one to others. */
const MAY_BE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/

export function readSiteTable(text: string, scope: Microscope): Site[] {
  const table = siteTableIn(text)
  const { columns, rows } = table
  const [x = [], y = []] = (['x', 'y'] as const).map((axis) => placesAlong(axis, table, scope))
  const [name] = NAME_TITLES.flatMap((title) => columns.filter((it) => plain(it.title) === title))
  const settings = settingsIn(table, scope, name)
  refuseThousands(table)

  const summary = rows.find(({ cells }) => SUMMARY.test(cells[name?.index ?? -1] ?? ''))
  if (summary)
    throw new InputError(`line ${summary.line}: it sums up the rest. Remove or rename it.`)

  return rows.map((row, index) => {
    const set = settings.flatMap(({ id, values }) =>
      values.has(row) ? [[id, values.get(row)]] : [],
    )
    const given = name && row.cells[name.index]
    return {
      name: given || undefined,
      x: x[index] ?? 0,
      y: y[index] ?? 0,
      set: Object.fromEntries(set),
    }
  })
}

function placesAlong(axis: 'x' | 'y', table: Table, scope: Microscope): number[] {
  const [column, second] = table.columns.filter((each) => each.axis === axis)
  if (!column || second) throw errorInHeader(table, `Keep one column of ${axis}.`)

  const unit = lengthUnitOf(column, table) ?? scope.imager.driver.unit
  return numbersOf(table.rows, column.index).map((value) => scope.length(value, unit))
}

/** A unit that only x gives, say, is that of y and z too. */
function lengthUnitOf(column: Column, table: Table): string | undefined {
  const units = new Set(table.columns.flatMap(({ axis, unit }) => (axis && unit) || []))
  if (!column.unit && units.size > 1) throw errorInHeader(table, `Give ${column.title} a unit too.`)

  const [unit] = column.unit ? [column.unit] : units
  if (unit === undefined || isLengthUnit(unit)) return unit
  throw errorInHeader(table, `${column.title} must be in a unit of length, such as um or mm.`)
}

function settingsIn(table: Table, scope: Microscope, name: Column | undefined) {
  const others = table.columns.filter((it) => it !== name && it.axis !== 'x' && it.axis !== 'y')
  const settings = others.flatMap((column) => {
    const filled = table.rows.filter(({ cells }) => cells[column.index])
    const parameter = filled.length > 0 ? parameterOf(column, table, scope) : undefined
    if (!parameter) return []

    const values = valuesOf(column, { ...table, rows: filled }, parameter)
    return { id: parameter.id, values: new Map(filled.map((row, index) => [row, values[index]])) }
  })

  const twice = settings.find(({ id }, index) => settings.findIndex((it) => it.id === id) < index)
  if (twice) throw errorInHeader(table, `Two columns give ${twice.id}. Keep one.`)
  return settings
}

/** Notes and measurements are passed over, but not what looks meant to be set. */
function parameterOf(column: Column, table: Table, scope: Microscope): LabParameter | undefined {
  const { title, axis } = column
  const parameter = scope.setting(title) ?? (axis === 'z' ? scope.z : undefined)
  if (parameter || scope.parameters.some(({ id }) => id === title)) return parameter

  const names = scope.imager.parameters.map(({ name }) => name)
  const isNear = (name: string) => name.length > 5 && distance(plain(name), plain(title)) <= 2
  const isInFull = /^[a-z][\w-]*\.[a-z]\w*$/i.test(title)
  if (MAY_BE_FOCUS.test(title)) {
    throw errorInHeader(table, `Call "${title}" z or focusOffset if it is that, or else remove it.`)
  }
  if (!isInFull && !names.some(isNear)) return undefined

  const known = isInFull ? scope.parameters.map(({ id }) => id) : names
  throw errorInHeader(
    table,
    `There is no parameter "${title}" to set. ${suggestName(title, known)}`,
  )
}

function valuesOf(column: Column, table: Table, parameter: LabParameter): Value[] {
  const { driver, id, unit } = parameter
  if (driver.kind !== 'number') return table.rows.map(({ cells }) => cells[column.index] ?? '')

  const numbers = numbersOf(table.rows, column.index)
  const given = column.axis && isLengthUnit(unit) ? lengthUnitOf(column, table) : column.unit
  if (!given || displayUnit(given).toLowerCase() === displayUnit(unit).toLowerCase()) return numbers
  if (isLengthUnit(given) && isLengthUnit(unit))
    return numbers.map((it) => inUnitOf(parameter, it, given))
  throw errorInHeader(table, `${id} is in ${unit || 'no unit'}, and this column is in ${given}.`)
}

/** Semicolons are the sign of a decimal comma, as is any number that has other than three decimals. */
function refuseThousands({ rows, columns, separator }: Table): void {
  const places = columns.filter(({ axis }) => axis)
  const withCommas = ({ cells }: Row) =>
    places.map(({ index }) => cells[index] ?? '').filter((it) => it.includes(',') && isNumeric(it))

  const first = rows.find((row) => withCommas(row).length > 0)
  const isClear = rows.flatMap(withCommas).some((cell) => !MAY_BE_THOUSANDS.test(cell))
  if (!first || isClear || separator === ';') return

  throw new InputError(
    `line ${first.line}: the comma in "${withCommas(first)[0]}" may mark thousands or decimals. ` +
      'Save it with decimal points, and no thousands separators.',
  )
}

function errorInHeader({ headerLine }: Table, message: string): InputError {
  return new InputError(`line ${headerLine}: ${message}`)
}
