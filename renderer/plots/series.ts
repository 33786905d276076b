/** A curve's measurements as plain numbers, at about a tenth of the memory that rows take. */
import type { Value } from '../../instruments/contract.ts'
import type { Measurement, Quantity } from '../../main/store/records.ts'

/** A measurement, without its place in its run's history. */
export type Measured = Omit<Measurement, 'run' | 'step' | 'seq'>

type Label = Pick<Quantity, 'name' | 'unit'>

/** What a point's cells stand for. Most series have one layout throughout. */
type Layout = { readonly position: readonly Label[]; readonly values: readonly Label[] }

/** A point's cells are these, then its position, and then its values. NaN stands for null. */
const HEAD = { id: 0, at: 1, frame: 2, length: 3 }

class Cells {
  readonly all: Value[] = []
  /** By point. */
  readonly starts: number[] = []
  readonly layouts: Layout[] = []
  readonly marks = new Map<number, string>()
  /** The ids of each measure's spectra, by point. */
  readonly spectra = new Map<string, number[]>()
  /** The standard errors of each value, by point. */
  readonly errors = new Map<string, number[]>()
  readonly #known = new Map<string, Layout>()

  add({ id, at, frame, position, values, mark }: Measured): void {
    if (mark !== null) this.marks.set(this.starts.length, mark)

    for (const { name, spectrum, error } of values) {
      if (spectrum !== undefined) this.#note(this.spectra, name, spectrum)
      if (error !== undefined) this.#note(this.errors, name, error)
    }

    this.starts.push(this.all.length)
    this.all.push(id, at, frame ?? Number.NaN)
    for (const { value } of position) this.all.push(value ?? Number.NaN)
    for (const { value } of values) this.all.push(value ?? Number.NaN)
    this.layouts.push(this.#layoutOf(position, values))
  }

  #note(byName: Map<string, number[]>, name: string, number: number): void {
    const byPoint = byName.get(name) ?? []
    byPoint[this.starts.length] = number
    byName.set(name, byPoint)
  }

  #layoutOf(position: readonly Quantity[], values: readonly Quantity[]): Layout {
    const last = this.layouts.at(-1)
    if (last && areAlike(last.position, position) && areAlike(last.values, values)) return last

    const layout = { position: labelsOf(position), values: labelsOf(values) }
    const key = JSON.stringify(layout)
    const known = this.#known.get(key) ?? layout
    this.#known.set(key, known)
    return known
  }
}

/** Points in the order of measuring. A longer series shares its cells with the one it came from. */
export class Series {
  readonly name: string
  readonly length: number
  readonly #cells: Cells

  constructor(name: string, cells = new Cells()) {
    this.name = name
    this.length = cells.starts.length
    this.#cells = cells
  }

  /** A measurement never changes, so those that it has already are passed over. */
  with(points: readonly Measured[]): Series {
    const latest = this.at(-1)?.id ?? 0
    for (const point of points) if (point.id > latest) this.#cells.add(point)
    return new Series(this.name, this.#cells)
  }

  /** A negative index counts from the end. */
  at(wanted: number): Measured | undefined {
    const index = wanted < 0 ? this.length + wanted : wanted
    const layout = index < this.length ? this.#cells.layouts[index] : undefined
    if (!layout) return undefined

    const filled = (labels: readonly Label[], offset: number) =>
      labels.map((label, place) => ({ ...label, value: this.#valueOrNull(index, offset + place) }))
    return {
      id: this.#number(index, HEAD.id),
      at: this.timeAt(index),
      series: this.name,
      position: filled(layout.position, HEAD.length),
      values: filled(layout.values, HEAD.length + layout.position.length),
      frame: this.#number(index, HEAD.frame) || null,
      mark: this.#cells.marks.get(index) ?? null,
    }
  }

  /** Of the point with this id, or -1. */
  indexOf(id: number | undefined): number {
    let [low, high] = [0, this.length - 1]
    while (id !== undefined && low <= high) {
      const middle = (low + high) >> 1
      const found = this.#number(middle, HEAD.id)
      if (found === id) return middle
      if (found < id) low = middle + 1
      else high = middle - 1
    }
    return -1
  }

  find(id: number | null | undefined): Measured | undefined {
    const index = this.indexOf(id ?? undefined)
    return index < 0 ? undefined : this.at(index)
  }

  timeAt(index: number): number {
    return this.#number(index, HEAD.at)
  }

  /** Where a point was taken along one parameter, or NaN. */
  placeAt(index: number, parameter: string): number {
    const place = placeOf(this.#cells.layouts[index]?.position, parameter)
    return place < 0 ? Number.NaN : this.#number(index, HEAD.length + place)
  }

  /** One of a point's values as it was recorded. Undefined if it has none of this name. */
  recordedAt(index: number, name: string): Value | null | undefined {
    const layout = this.#cells.layouts[index]
    const place = placeOf(layout?.values, name)
    if (!layout || place < 0) return undefined
    return this.#valueOrNull(index, HEAD.length + layout.position.length + place)
  }

  /** The same as a number to plot, which is NaN at a point that is marked as bad. */
  valueAt(index: number, name: string): number {
    const value = this.recordedAt(index, name)
    return typeof value === 'number' && !this.#cells.marks.has(index) ? value : Number.NaN
  }

  errorAt(index: number, name: string): number | undefined {
    return this.#cells.errors.get(name)?.[index]
  }

  /** The names of the values that are sums of spectra. */
  get withSpectra(): string[] {
    return [...this.#cells.spectra.keys()]
  }

  /** The id of the spectrum that one of a point's values is the sum of. */
  spectrumAt(index: number, name: string): number | undefined {
    return this.#cells.spectra.get(name)?.[index]
  }

  /** The index of the latest point that has such a spectrum, or -1. */
  lastWithSpectrum(name: string): number {
    const ids = this.#cells.spectra.get(name) ?? []
    return ids.findLastIndex((id, index) => id !== undefined && index < this.length)
  }

  #valueOrNull(index: number, offset: number): Value | null {
    const cell = this.#cells.all[(this.#cells.starts[index] ?? 0) + offset]
    return cell === undefined || Number.isNaN(cell) ? null : cell
  }

  #number(index: number, offset: number): number {
    const cell = this.#valueOrNull(index, offset)
    return typeof cell === 'number' ? cell : Number.NaN
  }
}

/** Each point goes to the series that it names. With no points it is the same list. */
export function withPoints(all: readonly Series[], points: readonly Measured[]): readonly Series[] {
  if (points.length === 0) return all

  const byName = new Map(all.map((series) => [series.name, series]))
  for (const [name, own] of Map.groupBy(points, ({ series }) => series)) {
    byName.set(name, (byName.get(name) ?? new Series(name)).with(own))
  }
  return [...byName.values()]
}

function labelsOf(quantities: readonly Quantity[]): Label[] {
  return quantities.map(({ name, unit }) => ({ name, unit }))
}

function areAlike(some: readonly Label[], others: readonly Label[]): boolean {
  const isSame = ({ name, unit }: Label, at: number) =>
    name === others[at]?.name && unit === others[at].unit
  return some.length === others.length && some.every(isSame)
}

function placeOf(labels: readonly Label[] | undefined, name: string): number {
  return labels?.findIndex((label) => label.name === name) ?? -1
}
