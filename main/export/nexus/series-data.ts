import type { Group } from 'h5wasm/node'
import type { Measurement } from '../../store/records.ts'
import { nameMaker } from '../file-names.ts'
import {
  axesOf,
  type Column,
  headingOf,
  numberAt,
  quantityAt,
  type Series,
  signalsOf,
  valueAt,
} from '../series.ts'
import {
  addGroup,
  addLists,
  addText,
  alongFirstAxis,
  annotate,
  type List,
  RESERVED,
} from './fields.ts'

const POINT: List<Measurement> = { name: 'point', type: 'int32', of: (_, index) => index }

export const MARK: List<Measurement> = { name: 'mark', type: 'text', of: ({ mark }) => mark ?? '' }

const ABOUT: readonly List<Measurement>[] = [
  { name: 'frame', type: 'int32', of: ({ frame }) => frame ?? 0 },
  MARK,
  timeList(),
]

export function timeList(): List<{ readonly at: number }> {
  const attributes = { units: 's', start: '1970-01-01T00:00:00Z' }
  return { name: 'time', type: 'float64', attributes, of: ({ at }) => at / 1000 }
}

/** A series as NXdata: each quantity is a list, in the order of measuring. */
export function addSeries(entry: Group, series: Series): void {
  const nameFor = nameMaker([...RESERVED, ...[POINT, ...ABOUT].map(({ name }) => name)])
  const lists = new Map(series.columns.map((each) => [each, listOf(each, nameFor(each.name))]))
  const listsOf = (columns: readonly Column[]) => columns.flatMap((each) => lists.get(each) ?? [])

  const positions = listsOf(series.columns.filter(({ role }) => role === 'position'))
  const [signal = POINT, ...others] = listsOf(signalsOf(series))
  const [only, second] = listsOf(axesOf(series))
  const axis = only && !second && positions.every(({ type }) => type === 'float64') ? only : POINT

  const data = annotate(addGroup(entry, series.key, 'NXdata'), {
    signal: signal.name,
    auxiliary_signals: others.map(({ name }) => name),
    axes: [axis.name],
    ...alongFirstAxis([POINT, ...positions]),
  })
  addText(data, 'title', `${series.run.title}: ${series.name}`)
  const errors = [...lists].flatMap(([column, list]) => errorsOf(column, list.name))
  addLists(data, [POINT, ...lists.values(), ...errors, ...ABOUT], {
    count: series.points,
    read: series.read,
  })
}

/** NXdata finds a field's uncertainties by this name. */
function errorsOf(column: Column, field: string): List<Measurement>[] {
  const of = (point: Measurement) => quantityAt(point, column)?.error ?? Number.NaN
  const attributes = { units: column.unit }
  return column.hasErrors ? [{ name: `${field}_errors`, attributes, type: 'float64', of }] : []
}

export function listOf(column: Column, name: string): List<Measurement> {
  const attributes = { long_name: headingOf(column), units: column.unit }
  return column.isText
    ? { name, attributes, type: 'text', of: (point) => String(valueAt(point, column) ?? '') }
    : { name, attributes, type: 'float64', of: (point) => numberAt(point, column) }
}
