/** A run's result in words. Its numbers are bare, so their units come from what its input names. */
import { displayUnit, formatNumber } from '../../common/frames/units.ts'
import { asObject, isJsonObject, type Json } from '../../common/json.ts'
import { clamp } from '../../common/numbers.ts'
import type { LabDescription } from '../../main/lab/description.ts'
import type { Run } from '../../main/store/records.ts'
import { readbackText } from '../instruments/readback-text.ts'

/** A longer list is only counted. The plot shows it, and `fiducial show` prints it. */
const LONGEST_LIST = 6

const DIGITS = 4

type Write = (value: number) => string

/** How to write the numbers under a key, at any depth. */
type Writers = ReadonlyMap<string, Write | undefined>

type Lab = Pick<LabDescription, 'instruments'>

export function resultLines(run: Pick<Run, 'workflow' | 'input' | 'result'>, lab: Lab) {
  const { result } = run
  const writers = writersFor(run, lab)

  return Object.entries(isJsonObject(result) ? result : { result }).map(([name, value]) => {
    return [name, inWords(value, writers, writers.get(name))] as const
  })
}

function writersFor({ workflow, input }: Pick<Run, 'workflow' | 'input'>, { instruments }: Lab) {
  const parameters = instruments.flatMap((instrument) => instrument.parameters)
  const byId = new Map<string, Write>()
  for (const parameter of parameters) {
    if (parameter.kind !== 'number') continue
    byId.set(parameter.id, (value) => withUnit(readbackText(value, parameter), parameter.unit))
  }

  const named = asObject(input)
  const tracked = isJsonObject(named.track) ? named.track : named
  const imager = instruments.find(({ name }) => name === tracked.imager)?.imager
  const length = imager ? lengthsIn(imager.unit, imager.defaultField.step) : undefined
  const distance = imager ? amountsIn(imager.unit) : undefined
  const parameter = byId.get(String(named.parameter))
  const measured = parameters.find(({ id }) => id === named.measure)
  const reading = measured?.kind === 'number' ? amountsIn(measured.unit) : brief

  const byWorkflow: Record<string, Record<string, Write | undefined>> = {
    'adaptive-scan': { x: parameter, y: reading },
    autofocus: { value: parameter, x: length, y: length },
    calibrate: {
      pixelSize: distance,
      matrix: distance,
      backlash: distance,
      rotation: degrees,
      residual: amountsIn('px'),
    },
    optimize: { value: reading, estimate: reading, uncertainty: reading, tracked: length },
    'roi-search': { x: length, y: length, sites: length, score: brief, coverage: percent },
    track: { x: length, y: length, drift: length, confidence: brief },
  }
  return new Map([...byId, ...Object.entries(byWorkflow[workflow] ?? {})])
}

/** To a tenth of a pixel or finer. */
function lengthsIn(unit: string, step: number): Write {
  const decimals = clamp(Math.ceil(-Math.log10(step)) + 1, 0, 15)
  return (value) => withUnit(Number(value.toFixed(decimals)).toFixed(decimals), unit)
}

function amountsIn(unit: string): Write {
  return (value) => withUnit(brief(value), unit)
}

function degrees(value: number): string {
  return `${Number(value.toFixed(2))}°`
}

function percent(share: number): string {
  // Rounded down, since 100% says that nothing was left out.
  return `${Math.floor(Math.round(share * 10_000) / 100)}%`
}

/** A number that is not known here may be a position, so it keeps its digits. */
function plain(value: number): string {
  return Number.isInteger(value) ? `${value}` : formatNumber(value)
}

function brief(value: number): string {
  return String(
    Math.abs(value) >= 10 ** DIGITS ? Math.round(value) : Number(value.toPrecision(DIGITS)),
  )
}

function withUnit(number: string, unit: string): string {
  return unit ? `${number}\u00a0${displayUnit(unit)}` : number
}

function inWords(value: Json | undefined, writers: Writers, write: Write = plain): string {
  if (value === null || value === undefined) return '—'
  if (typeof value === 'boolean') return value ? 'yes' : 'no'
  if (typeof value === 'number') return write(value)
  if (typeof value === 'string') return value

  if (isJsonObject(value)) {
    const members = Object.entries(value).map(([name, member]) => {
      return `${name} ${inWords(member, writers, writers.get(name) ?? write)}`
    })
    return members.join(', ')
  }
  if (value.length > LONGEST_LIST) return `(${value.length} values)`
  return value.map((item) => inWords(item, writers, write)).join('; ') || 'none'
}
