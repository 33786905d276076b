/** A scan's absorption: a column that has it ready, or a ratio of intensities. */
import { InputError } from '../../../common/errors.ts'
import { medianOf } from '../../../common/numbers.ts'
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
import type { Energies } from './energies.ts'
import type { Scan } from './scans.ts'

export const DETECTIONS = ['transmission', 'fluorescence'] as const
export type Detection = (typeof DETECTIONS)[number]

export type AbsorptionOptions = {
  readonly columns?: Columns | undefined
  readonly detection?: Detection | undefined
}

/** `formula` names the columns, such as `ln(I0 / It)`. */
export type Absorption = { readonly formula: string; readonly values: readonly number[] }

/** Labels of a ready column, with only their letters and digits, the likeliest first. */
const READY = {
  transmission: [/^x?mut(rans\w*)?$/, /^normtrans$/, /^(ln|log)i[0o]i[t1]$/],
  fluorescence: [/^x?muf(luo\w*)?$/, /^normfluor$/, /^iff?i[0o]$/],
  either: [/^(x?mu|mu[xde]|absorption|absorbance)$/, /^(norm|normalized|normalised)(x?mu)?$/],
}

const INTENSITIES = {
  i0: [/^(i[0o]|izero)$/],
  it: [/^(it|itrans)$/, /^i1$/],
  if: [/^(if|ifluor?)$/, /^(iff|fluo|fluor|fluorescence)$/],
}

/** Words that make a label such as `I0 gain` something other than the intensity. */
const NO_INTENSITY = /^(gain|offset|off|dark|ref|err|error|sigma|std|range|ln|log|mu|norm|over)$/

/** Words in the labels of fluorescence detectors, such as `Fe_Ka_mca1` and `Ifch2`. */
const FLUORESCENCE = /^(iff?|if(ch|luo)\w*|fluo\w*|lytle|(mca|sca|roi)\d*|[a-z]{0,2}[kl][ab])$/

/** A sample whose edge is smaller than this, in absorption lengths, is measured in fluorescence. */
const FAINT_EDGE = 0.1
const BLOCKS = 10

export function absorptionOf(scan: Scan, energy: Energies, options: AbsorptionOptions): Absorption {
  const { columns = {} } = options
  const detection = options.detection ?? detectionOf(columns)

  const found =
    asItIs(scan, namedColumns(scan, columns, 'mu')[0]) ??
    (detection ? ofDetection(scan, columns, detection) : ofAnyDetection(scan, columns, energy))
  if (found) return found

  const keys = { transmission: 'it', fluorescence: 'if', either: 'it or columns.if' }
  throw new InputError(
    `its ${scan.labels.length} columns don't say which is the signal. Name it with columns.mu, ` +
      `or with columns.i0 and columns.${keys[detection ?? 'either']}. ${listOf(scan.labels)}`,
  )
}

function detectionOf(columns: Columns): Detection | undefined {
  if (columns.it) return 'transmission'
  return columns.if ? 'fluorescence' : undefined
}

function ofDetection(scan: Scan, columns: Columns, detection: Detection): Absorption | undefined {
  const fromIntensities = detection === 'transmission' ? transmission : fluorescence
  return ready(scan, columns, READY[detection]) ?? fromIntensities(scan, columns)
}

function ofAnyDetection(scan: Scan, columns: Columns, energy: Energies): Absorption | undefined {
  return (
    ready(scan, columns, [...READY.transmission, ...READY.either]) ??
    unlessFaint(scan, energy.values, transmission(scan, columns)) ??
    ofDetection(scan, columns, 'fluorescence') ??
    asItIs(scan, onlyOther(scan, energy.column))
  )
}

/** Beamlines record every detector, also the ion chamber behind a sample that is dilute or thick. */
function unlessFaint(scan: Scan, energies: readonly number[], absorption: Absorption | undefined) {
  const hasFluorescence = scan.labels.flatMap(wordsOf).some((word) => FLUORESCENCE.test(word))
  if (!absorption || !hasFluorescence || scan.rows.length < 2 * BLOCKS) return absorption

  const { values, formula } = absorption
  const isRising = (energies[0] ?? 0) < (energies.at(-1) ?? 0)
  if (largestRise(isRising ? values : values.toReversed()) >= FAINT_EDGE) return absorption

  throw new InputError(
    `${formula} has hardly any edge, and there is fluorescence too. Set detection to transmission ` +
      `or fluorescence, or name the detector with columns.if. ${listOf(scan.labels)}`,
  )
}

/** Between the medians of blocks, so that a glitch is no rise. */
function largestRise(values: readonly number[]): number {
  const size = values.length / BLOCKS
  const levels = Array.from(
    { length: BLOCKS },
    (_, block) => medianOf(values.slice(block * size, (block + 1) * size)) ?? 0,
  )
  return Math.max(...levels.map((level, block) => level - Math.min(...levels.slice(0, block + 1))))
}

function asItIs(scan: Scan, column: number | undefined): Absorption | undefined {
  if (column === undefined) return undefined
  return { formula: titleOf(scan, column), values: numbersOf(scan.rows, column) }
}

function transmission(scan: Scan, columns: Columns): Absorption | undefined {
  const ratio = ratioOf(scan, columns, 'it')
  if (!ratio) return undefined

  const formula = `ln(${ratio.incident} / ${ratio.measured})`
  const values = ratio.values.map((share) => -Math.log(share))
  return checked(
    scan,
    { formula, values },
    'Set detection to fluorescence, or name others with columns.',
  )
}

function fluorescence(scan: Scan, columns: Columns): Absorption | undefined {
  const ratio = ratioOf(scan, columns, 'if')
  if (!ratio) return undefined

  const formula = `${ratio.measured} / ${ratio.incident}`
  return checked(scan, { formula, values: ratio.values }, 'Name others with columns.')
}

function checked(scan: Scan, absorption: Absorption, remedy: string): Absorption {
  const bad = scan.rows[absorption.values.findIndex((value) => !Number.isFinite(value))]
  if (!bad) return absorption

  throw new InputError(
    `line ${bad.line}: an intensity is zero or negative, so ${absorption.formula} has no value. ` +
      `${remedy} ${listOf(scan.labels)}`,
  )
}

function ratioOf(scan: Scan, columns: Columns, key: 'it' | 'if') {
  const [incident] = intensityColumns(scan, columns, 'i0')
  const measured = intensityColumns(scan, columns, key).filter((column) => column !== incident)
  if (incident === undefined || measured.length === 0) return undefined

  const parts = measured.map((column) => numbersOf(scan.rows, column))
  const sumAt = (row: number) => parts.reduce((sum, part) => sum + (part[row] ?? 0), 0)
  return {
    incident: titleOf(scan, incident),
    measured: measured.length > 1 ? `the sum of ${columns.if}` : titleOf(scan, measured[0] ?? 0),
    values: numbersOf(scan.rows, incident).map((i0, row) => sumAt(row) / i0),
  }
}

/** By its whole name, or else by a word such as that of `It-32`. A dead channel is all zeros. */
function intensityColumns(scan: Scan, columns: Columns, key: keyof typeof INTENSITIES): number[] {
  if (columns[key]) return namedColumns(scan, columns, key)

  const byName = (pattern: RegExp) => (label: string) =>
    pattern.test(wordsOf(nameOf(label)).join(''))
  const byWord = (pattern: RegExp) => (label: string) => {
    const words = wordsOf(label)
    const isPlain =
      words.filter(isIntensity).length === 1 && !words.some((word) => NO_INTENSITY.test(word))
    return isPlain && words.some((word) => pattern.test(word))
  }

  const isLive = (column: number) => scan.rows.some(({ cells }) => Number(cells[column]) !== 0)
  const tests = [...INTENSITIES[key].map(byName), ...INTENSITIES[key].map(byWord)]
  return onlyOne(scan, tests).filter(isLive)
}

function isIntensity(word: string): boolean {
  return Object.values(INTENSITIES).some((patterns) => patterns.some((each) => each.test(word)))
}

/** Intensities that the lab file names come before a column that is ready. */
function ready(scan: Scan, columns: Columns, patterns: readonly RegExp[]): Absorption | undefined {
  if (columns.i0 || columns.it || columns.if) return undefined

  const fits = (pattern: RegExp) => (label: string) =>
    [label, nameOf(label)].some((text) => pattern.test(wordsOf(text).join('')))
  return asItIs(scan, onlyOne(scan, patterns.map(fits))[0])
}

/** The column that passes the first test that any passes. If several do, there is none. */
function onlyOne({ labels }: Scan, tests: readonly ((label: string) => boolean)[]): number[] {
  const found = tests.map((test) => indicesOf(labels, test)).find(({ length }) => length > 0)
  return found?.length === 1 ? found : []
}

function onlyOther({ labels, rows }: Scan, energy: number): number | undefined {
  const isFilled = (column: number) => rows.some(({ cells }) => cells[column])
  const others = indicesOf(labels, (_, column) => column !== energy && isFilled(column))
  return others.length === 1 ? others[0] : undefined
}
