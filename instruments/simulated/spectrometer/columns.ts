/** What a table's columns mean. The labels are those of XDI, the XAS Data Interchange format. */
import { InputError } from '../../../common/errors.ts'
import type { SpectrumPoint } from './spectrum.ts'
import { cellsOf, type Row, type Table } from './table.ts'

export const DETECTIONS = ['transmission', 'fluorescence'] as const
export type Detection = (typeof DETECTIONS)[number]

/** Planck's constant times the speed of light, in eV Å. */
const HC = 12_398.419843

const ABSORPTION = {
  transmission: {
    ready: ['mutrans', 'normtrans'],
    intensity: 'itrans',
    fromRatio: (ratio: number) => -Math.log(ratio),
  },
  fluorescence: {
    ready: ['mufluor', 'normfluor'],
    intensity: 'ifluor',
    fromRatio: (ratio: number) => ratio,
  },
}

type Column = { readonly label: string; readonly unit: string }
type Reader = (row: Row) => number

export function pointsOf(table: Table, detection?: Detection): SpectrumPoint[] {
  const columns = columnsOf(table)
  const named = columns.findIndex(({ label }) => /^(energy|angle|e$)/.test(label))
  const abscissa = Math.max(named, 0)

  const toEnergy = energyConversion(table, columns[abscissa])
  const signalOf = signalReader(columns, abscissa, detection)

  return table.rows.map((row) => {
    const point = { energy: toEnergy(cellAt(abscissa)(row)), signal: signalOf(row) }
    if (Number.isFinite(point.energy + point.signal)) return point
    throw new InputError(`line ${row.line}: an intensity or an angle is zero or negative.`)
  })
}

/** By XDI's `Column.N` fields, or else by the line of labels above the numbers. */
function columnsOf({ header, rows }: Table): Column[] {
  const count = rows[0]?.numbers.length ?? 0
  const labels = cellsOf((header.at(-1) ?? '').replace(/^\s*#+/, '').replace(/\s+(?=[([])/g, ''))

  return Array.from({ length: count }, (_, index) => {
    const fallback = labels.length === count ? labels[index] : ''
    const text = fieldOf(header, `column.${index + 1}`) ?? fallback ?? ''
    return columnNamed(text)
  })
}

/** Some beamlines add the name of the column's source, after two bars. */
function columnNamed(text: string): Column {
  const words: string[] =
    text
      .replace(/\|\|.*/, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  const [label = '', unit = ''] = words.slice(Math.max(words.indexOf('energy'), 0))
  return { label, unit: words.some((word) => word.endsWith('kev')) ? 'kev' : unit }
}

/** Of a field that is given twice, the last counts. */
function fieldOf(header: readonly string[], name: string): string | undefined {
  const fields = header.map((line) => /^\s*#+\s*([\w.-]+)\s*:(.*)/.exec(line))
  return fields.findLast((field) => field?.[1]?.toLowerCase() === name)?.[2]
}

function energyConversion({ header }: Table, { label, unit }: Column = { label: '', unit: '' }) {
  if (unit === 'kev') return (keV: number) => Number((keV * 1000).toPrecision(15))
  if (/^(pixel|step)/.test(unit)) {
    throw new InputError(`energies in ${unit} can't be converted to eV.`)
  }
  if (label !== 'angle') return (eV: number) => eV

  const spacing = Number.parseFloat(fieldOf(header, 'mono.d_spacing') ?? '')
  if (!(spacing > 0)) throw new InputError('angles need the field Mono.d_spacing.')

  const toRadians = unit.startsWith('rad') ? 1 : Math.PI / 180
  return (angle: number) => HC / (2 * spacing * Math.sin(angle * toRadians))
}

function signalReader(columns: readonly Column[], abscissa: number, detection?: Detection): Reader {
  const labels = columns.map(({ label }) => label)
  const wanted = detection ? [detection] : DETECTIONS
  const [reader] = wanted.flatMap((each) => absorptionReader(labels, each) ?? [])

  if (reader) return reader
  if (columns.length === 2 && !detection) return cellAt(1 - abscissa)

  const needs = wanted.map((each) => ABSORPTION[each])
  throw new InputError(
    `its ${columns.length} columns don't say which is the signal. ` +
      (detection ? 'Label them ' : 'Keep two, or label them ') +
      `${needs.map(({ ready, intensity }) => `${ready[0]}, or i0 and ${intensity}`).join(', or ')}.`,
  )
}

function absorptionReader(labels: readonly string[], detection: Detection): Reader | undefined {
  const { ready, intensity, fromRatio } = ABSORPTION[detection]
  const given = ready.find((label) => labels.includes(label))
  if (given) return cellAt(labels.indexOf(given))

  const [measured, incident] = [labels.indexOf(intensity), labels.indexOf('i0')]
  if (measured < 0 || incident < 0) return undefined
  return (row) => fromRatio(cellAt(measured)(row) / cellAt(incident)(row))
}

function cellAt(column: number): Reader {
  return ({ numbers }) => numbers[column] ?? Number.NaN
}
