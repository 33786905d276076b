/** A run's spectra, in stacks that each share one axis, and those as CSV files. */
import { join } from 'node:path'
import { axisOf } from '../../common/spectrum.ts'
import { csvLine } from '../../common/text/csv.ts'
import type { Measurement } from '../store/records.ts'
import type { Spectra, SpectrumRecord } from '../store/spectra.ts'
import type { Store } from '../store/store.ts'
import { nameMaker, spectraFile } from './file-names.ts'
import { headingOf, quantityAt, type Series } from './series.ts'
import { writeText } from './text-file.ts'

/** The spectra of one detector in one series, or in none, that have the same axis. */
export type SpectrumStack = {
  /** Names its files and its NeXus group. */
  readonly key: string
  readonly first: SpectrumRecord
  readonly series: Series | undefined
  readonly members: Member[]
}

/** `point` counts from 0 along its series, and `measurement` is that point's row. */
export type Member = {
  readonly id: number
  readonly at: number
  readonly dtype: SpectrumRecord['dtype']
  readonly point: number
  readonly measurement?: Measurement['id']
}

/** Of one file. It is held in memory to be written, and a spreadsheet has few columns. */
const MOST = { spectra: 1000, values: 2 ** 22 }

/** `ids` are all of the run's spectra. Those that no point refers to were counted by hand. */
export function stacksOfSpectra(spectra: Spectra, all: readonly Series[], ids: readonly number[]) {
  const stacks = new Map<string, SpectrumStack>()
  const keyFor = nameMaker(all.map(({ key }) => key.toLowerCase()))
  const unplaced = new Set(ids)

  function add(id: number, series?: Series, place?: Pick<Member, 'point' | 'measurement'>): void {
    const record = spectra.get(id)
    const { source, unit, length, axisId, at, dtype } = record
    const kind = JSON.stringify([series?.key, source, unit, length, axisId])
    const stack = stacks.get(kind) ?? begin(record, series)

    stacks.set(kind, stack)
    stack.members.push({ id, at, dtype, point: stack.members.length, ...place })
    unplaced.delete(id)
  }

  function begin(first: SpectrumRecord, series: Series | undefined): SpectrumStack {
    const key = keyFor(`${series?.key ?? 'spectra'} ${first.source}`)
    return { key, first, series, members: [] }
  }

  for (const series of all) {
    for (const { id, ...place } of spectraIn(series)) add(id, series, place)
  }
  for (const id of [...unplaced]) add(id)
  return [...stacks.values()]
}

function* spectraIn({ columns, read }: Series) {
  const measures = columns.filter(({ hasSpectra }) => hasSpectra)
  let point = 0

  for (const measurement of measures.length > 0 ? read() : []) {
    for (const column of measures) {
      const id = quantityAt(measurement, column)?.spectrum
      if (id !== undefined) yield { id, point, measurement: measurement.id }
    }
    point++
  }
}

/** A stack's CSV files, each with the spectra that are its columns. */
export function filesOf({ key, first, members }: SpectrumStack) {
  const each = Math.min(MOST.spectra, Math.floor(MOST.values / first.length))
  const parts = [...Map.groupBy(members, (_, index) => Math.floor(index / each)).values()]

  return parts.map((part, index) => {
    return { file: spectraFile(key, parts.length > 1 ? index + 1 : undefined), members: part }
  })
}

export async function writeSpectra(
  { store, spectra }: { readonly store: Store; readonly spectra: readonly SpectrumStack[] },
  folder: string,
): Promise<void> {
  for (const { file, members } of spectra.flatMap(filesOf)) {
    await writeText(join(folder, file), linesOf(store.spectra, members))
  }
}

function* linesOf(spectra: Spectra, members: readonly Member[]): Generator<string> {
  const { values: places, ...axis } = axisOf(spectra.load(Number(members[0]?.id)))
  const columns = members.map(({ id }) => {
    const { unit, values } = spectra.load(id)
    return { heading: headingOf({ name: `spectrum ${id}`, unit }), values }
  })

  yield csvLine([headingOf(axis), ...columns.map(({ heading }) => heading)])
  for (const [channel, place] of places.entries()) {
    yield csvLine([place, ...columns.map(({ values }) => values[channel])])
  }
}
