/** A run's measurements as tables, one for each series. */

import type { Value } from '../../instruments/contract.ts'
import { IN_SEGMENT, type Segment } from '../store/lineage.ts'
import type { Measurement, Quantity, Run } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { pointsOfFit } from './fit-series.ts'

/** The exported run or one below it, with the history that it sees: a branch's begins in another. */
export type Part = { readonly run: Run; readonly segments: readonly Segment[] }

export type Column = {
  readonly name: string
  readonly unit: string
  readonly role: 'position' | 'values'
  /** How many quantities of this name and unit come before it in a point. */
  readonly repeat: number
  /** Whether any value is a choice or other text. */
  isText: boolean
  /** Whether any value is the sum of a spectrum. */
  hasSpectra: boolean
  /** Whether any value has a standard error. */
  hasErrors: boolean
  /** Of its numbers at points that have no mark. `low` is above `high` if there are none. */
  low: number
  high: number
}

export type Series = {
  readonly run: Run
  readonly name: string
  /** Names its file and its NeXus group. */
  readonly key: string
  readonly columns: Column[]
  points: number
  marked: number
  /** Reads them afresh, oldest first. */
  read(): Generator<Measurement>
}

const ROLES = ['position', 'values'] as const

/** Goes once through a part's measurements, since a later point may bring a new quantity. */
export function seriesOf(store: Store, part: Part, keyFor: (text: string) => string): Series[] {
  const found = new Map<string, Series>()
  const ofFit = pointsOfFit(store, part)

  function* read(name: string | null): Generator<Measurement> {
    const condition = `${IN_SEGMENT} AND (@name IS NULL OR series = @name) ORDER BY step, id`
    for (const segment of part.segments) {
      yield* store.measurements.iterate(condition, { ...segment, name })
    }
    yield* ofFit.filter(({ series }) => name === null || series === name)
  }

  function begin(name: string): Series {
    const key = keyFor(`run ${part.run.id} ${name}`)
    return { run: part.run, name, key, columns: [], points: 0, marked: 0, read: () => read(name) }
  }

  for (const point of read(null)) {
    const series = found.get(point.series) ?? begin(point.series)
    found.set(point.series, series)
    count(series, point)
  }

  for (const { columns } of found.values()) {
    columns.sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role))
  }
  return [...found.values()]
}

export function quantityAt(point: Measurement, column: Column): Quantity | undefined {
  return point[column.role].filter((each) => isSame(each, column))[column.repeat]
}

export function valueAt(point: Measurement, column: Column): Value | null {
  return quantityAt(point, column)?.value ?? null
}

export function numberAt(point: Measurement, column: Column): number {
  const value = valueAt(point, column)
  return typeof value === 'number' ? value : Number.NaN
}

export function numbersIn({ columns }: Series, role: Column['role']): Column[] {
  return columns.filter((column) => column.role === role && !column.isText)
}

/** Its positions, without those that only moved together with an axis of its run's grid. */
export function axesOf(series: Series): Column[] {
  const positions = numbersIn(series, 'position')
  const { grid = [] } = series.run.presentation
  const gridded = positions.filter(({ name }) => grid.some(({ parameter }) => parameter === name))
  return gridded.length > 0 && gridded.length === grid.length ? gridded : positions
}

/** What was measured, the most telling first. A frame's mean says less than its sharpness. */
export function signalsOf(series: Series): Column[] {
  const { signal } = series.run.presentation
  const isDull = ({ name }: Column) => (name === signal ? -1 : Number(name === 'mean'))
  return numbersIn(series, 'values').sort((a, b) => isDull(a) - isDull(b))
}

/** "scope.z (um)" */
export function headingOf({ name, unit }: Pick<Quantity, 'name' | 'unit'>): string {
  return unit ? `${name} (${unit})` : name
}

function count(series: Series, point: Measurement): void {
  series.points++
  if (point.mark !== null) series.marked++

  for (const role of ROLES) {
    for (const [index, quantity] of point[role].entries()) {
      const repeat = point[role].slice(0, index).filter((each) => isSame(each, quantity)).length
      const column = columnFor(series, quantity, role, repeat)

      const { value, spectrum, error } = quantity
      if (error !== undefined) column.hasErrors = true
      if (spectrum !== undefined) column.hasSpectra = true
      if (typeof value === 'string') column.isText = true
      if (typeof value !== 'number' || point.mark !== null) continue

      column.low = Math.min(column.low, value)
      column.high = Math.max(column.high, value)
    }
  }
}

function columnFor({ columns }: Series, quantity: Quantity, role: Column['role'], repeat: number) {
  const known = columns.find((each) => {
    return each.role === role && each.repeat === repeat && isSame(each, quantity)
  })
  if (known) return known

  const { name, unit } = quantity
  const blank = {
    isText: false,
    hasSpectra: false,
    hasErrors: false,
    low: Infinity,
    high: -Infinity,
  }
  const column: Column = { name, unit, role, repeat, ...blank }
  columns.push(column)
  return column
}

function isSame(a: Pick<Quantity, 'name' | 'unit'>, b: Pick<Quantity, 'name' | 'unit'>): boolean {
  return a.name === b.name && a.unit === b.unit
}
