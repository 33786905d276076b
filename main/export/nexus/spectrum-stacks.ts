import type { Group } from 'h5wasm/node'
import { type DType, pixelArrays } from '../../../common/frames/frame.ts'
import { axisOf } from '../../../common/spectrum.ts'
import type { Measurement } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import { nameMaker } from '../file-names.ts'
import { headingOf } from '../series.ts'
import type { Member, SpectrumStack } from '../spectra.ts'
import {
  addField,
  addGroup,
  addLists,
  addText,
  alongFirstAxis,
  annotate,
  type List,
  RESERVED,
} from './fields.ts'
import { listOf, MARK, timeList } from './series-data.ts'

const POINT: List<Member> = { name: 'point', type: 'int32', of: ({ point }) => point }

const ABOUT: readonly List<Member>[] = [
  POINT,
  { name: 'spectrum', type: 'int32', of: ({ id }) => id },
  timeList(),
]

/** A stack as NXdata: one signal, by point and channel. */
export function addSpectra(entry: Group, stack: SpectrumStack, store: Store): void {
  const { first, series, members } = stack
  const data = addGroup(entry, stack.key, 'NXdata')
  const nameFor = nameMaker([...RESERVED, MARK.name, ...ABOUT.map(({ name }) => name)])

  const columns = series?.columns.filter(({ role }) => role === 'position') ?? []
  const positions = columns.map((column) => listOf(column, nameFor(column.name)))
  const [only] = positions
  const along = positions.length === 1 && only?.type === 'float64' ? only : POINT

  const axis = axisOf(store.spectra.load(first.id))
  const [signal, across] = [nameFor(first.source), nameFor(axis.name)]
  annotate(data, {
    signal,
    axes: [along.name, across],
    [`${across}_indices`]: 1,
    ...alongFirstAxis([POINT, ...positions]),
  })
  addText(data, 'title', `Spectra from ${first.source}`)

  const places = data.create_dataset({ name: across, data: axis.values, dtype: '<d' })
  annotate(places, { long_name: headingOf(axis), units: axis.unit })

  function* points(): Generator<Measurement> {
    for (const { measurement } of members) yield store.measurements.get(Number(measurement))
  }
  addLists(data, ABOUT, { count: members.length, read: () => members })
  if (series) addLists(data, [...positions, MARK], { count: members.length, read: points })
  addSignal(data, signal, stack, store)
}

function addSignal(data: Group, name: string, { first, members }: SpectrumStack, store: Store) {
  const { source, unit, length } = first
  const dtype: DType = members.every((it) => it.dtype === first.dtype) ? first.dtype : 'float64'
  const field = addField(data, name, dtype, {
    shape: [members.length, length],
    chunks: [1, length],
  })
  const long_name = headingOf({ name: source, unit })
  annotate(field, { long_name, units: unit, interpretation: 'spectrum' })

  for (const [row, { id }] of members.entries()) {
    field.write_slice([[row, row + 1], []], new pixelArrays[dtype](store.spectra.load(id).values))
  }
}
