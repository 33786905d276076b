/** A scan's energies, in eV. */
import { InputError } from '../../../common/errors.ts'
import { formatNumber } from '../../../common/frames/units.ts'
import { rangeOf } from '../../../common/numbers.ts'
import { numbersOf } from '../../../common/text/number-table.ts'
import {
  type Columns,
  indicesOf,
  listOf,
  namedColumns,
  nameOf,
  titleOf,
  wordsOf,
} from './columns.ts'
import type { Scan } from './scans.ts'

export const ENERGY_UNITS = ['eV', 'keV', 'deg'] as const

export type EnergyOptions = {
  readonly columns?: Columns | undefined
  readonly energyUnit?: (typeof ENERGY_UNITS)[number] | undefined
  /** Of the monochromator's crystal, in Å. */
  readonly dSpacing?: number | undefined
}

export type Energies = { readonly column: number; readonly values: readonly number[] }

type Unit = (typeof ENERGY_UNITS)[number] | 'rad'

/** Planck's constant times the speed of light, in eV Å. */
const HC = 12_398.419843

/** No absorption edge is above 150 keV. None that X-rays probe is below 40 eV. */
const HIGHEST_KEV = 150
const LOWEST_EV = 40

/** A motor of this name may be in energy or in degrees. */
const MONOCHROMATOR = /^(mono|dcm)$/i

/** Labels in lower case, the likeliest first. */
const ENERGY_LABELS = [
  /^energy\b(?![ _.-]*[a-z]{4})/,
  /^(?=.*energ).*achieved/,
  /^(?=.*energ).*(read|feedback|fbk|rbv)/,
  /^(?!.*(ring|emi|loss|edge)).*energ/,
  /^(e|en|eng|enrg|hv|k?ev|mono_?e)([\W_]|$)/,
  /^achieved angle/,
  /^((mono|bragg)[\W_]*)?(angle|theta|bragg)([\W_]|$)/,
  MONOCHROMATOR,
]

const ANGLE = /^(?!.*energ).*(angle|theta|bragg)/i
const NO_ENERGY =
  /^(k|r|q|n|no|index|points?|time|t|epoch|seconds|pixels?|channel|wavelength|lambda|i[0o1tf])?$/i

export function energiesOf(scan: Scan, options: EnergyOptions): Energies {
  const column = energyColumn(scan, options.columns)
  return { column, values: inElectronvolts(scan, column, options) }
}

/** Undefined if no label says that it is the energy. One that stays the same is not the scan's. */
export function labelledEnergy({ labels, rows }: Scan): number | undefined {
  const varies = (index: number) => rows.some(({ cells }) => cells[index] !== rows[0]?.cells[index])
  const fitting = (pattern: RegExp) =>
    indicesOf(labels, (label) => pattern.test(label.toLowerCase()))
  return ENERGY_LABELS.flatMap(fitting).find(varies)
}

function energyColumn(scan: Scan, columns: Columns = {}): number {
  const found = namedColumns(scan, columns, 'energy')[0] ?? labelledEnergy(scan)
  if (found !== undefined) return found

  // A SPEC scan's first column is whichever motor it moved.
  const first = scan.labels.findIndex((_, index) => scan.rows.some(({ cells }) => cells[index]))
  const label = scan.labels[first] ?? ''
  if (!label || !(scan.id || NO_ENERGY.test(nameOf(label)))) return first

  throw new InputError(
    `none of its columns is labelled as an energy. Name one with columns.energy. ${listOf(scan.labels)}`,
  )
}

function inElectronvolts(scan: Scan, column: number, options: EnergyOptions): number[] {
  const offset = relativeTo(scan)
  const values = numbersOf(scan.rows, column).map((value) => value + offset)
  const unit =
    options.energyUnit ?? unitOfLabel(scan, column, values) ?? unitOfValues(scan, column, values)

  if (unit === 'eV') return values
  if (unit === 'keV') return values.map((keV) => Number((keV * 1000).toPrecision(15)))

  const spacing = options.dSpacing ?? dSpacingOf(scan)
  const toRadians = unit === 'rad' ? 1 : Math.PI / 180
  const [low, high] = rangeOf(values)
  if (low <= 0 || high * toRadians > Math.PI / 2) {
    throw new InputError(`${titleOf(scan, column)} has values that are no Bragg angles.`)
  }
  return values.map((angle) => HC / (2 * spacing * Math.sin(angle * toRadians)))
}

/** FDMNES counts from the edge, whose energy begins a line of its header, unless told not to. */
function relativeTo({ header, rows }: Scan): number {
  const edge = Number.parseFloat(
    header.find((line) => /= E_edge,/.test(line))?.replace('#', '') ?? '',
  )
  return Number(rows[0]?.cells[0]) < edge / 2 ? edge : 0
}

function unitOfLabel(scan: Scan, column: number, values: readonly number[]): Unit | undefined {
  const label = scan.labels[column] ?? ''
  const has = (pattern: RegExp) => wordsOf(label).some((word) => pattern.test(word))

  if (has(/^(pixel|step|encoder|nm$|mev$)/)) {
    throw new InputError(
      `"${label}" can't be converted to eV. Name another column with columns.energy.`,
    )
  }
  if (has(/kev$/)) {
    if (rangeOf(values)[0] < 1000) return 'keV'
    throw new InputError(`"${label}" has values that look like eV. Set energyUnit to eV or keV.`)
  }
  if (has(/^(energy)?ev$/)) return 'eV'
  if (has(/^rad/)) return 'rad'
  return has(/^deg/) || ANGLE.test(label) ? 'deg' : undefined
}

function unitOfValues(scan: Scan, column: number, values: readonly number[]): Unit {
  const [low, high] = rangeOf(values)
  if (high >= HIGHEST_KEV) return 'eV'

  const states = (unit: string) =>
    scan.header.some((line) => new RegExp(`(units?|\\bin|[([])\\W*${unit}\\b`, 'i').test(line))
  const isEdgeInKev = high < LOWEST_EV && high < 2 * low
  if (states('keV') && !states('eV')) return 'keV'
  if (states('eV') && !states('keV') && !isEdgeInKev) return 'eV'

  // A monochromator's angles in degrees are of the same size, but fall as the energy rises.
  const mayBeAngle = MONOCHROMATOR.test(titleOf(scan, column))
  const isEnergy = !mayBeAngle && (labelledEnergy(scan) === column || values[0] === low)
  if (isEdgeInKev && isEnergy && !states('eV') && !states('deg(rees)?')) return 'keV'

  throw new InputError(
    `${titleOf(scan, column)} runs from ${formatNumber(low)} to ${formatNumber(high)}, ` +
      'in a unit that is unclear. Set energyUnit to eV, keV or deg.',
  )
}

/** As XDI's `Mono.d_spacing`, in like words, or as the Photon Factory's `Mono : Si(111) D= 3.1`. */
function dSpacingOf({ header }: Scan): number {
  const stated = /(?:(?<![a-z\d])d[-_ ]?spac\w*|^\W*mono\b.*\sd\s*=)\D{0,8}(\d+\.\d+)/i
  const spacing = Number(header.flatMap((line) => stated.exec(line)?.[1] ?? []).at(-1))
  if (spacing > 0.5) return spacing

  throw new InputError("it has angles, but no d-spacing in Å. Give the crystal's as dSpacing.")
}
