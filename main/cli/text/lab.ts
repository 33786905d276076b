import { formatNumber, formatValue } from '../../../common/frames/units.ts'
import type { InstrumentDescription, ParameterDescription } from '../../lab/description.ts'
import type { Values } from '../../store/records.ts'
import type { Readbacks } from '../../tasks/live-events.ts'
import { type Line, type Span, toned } from '../output.ts'
import { table } from './layout.ts'

export interface LabCheck {
  /** Whether every parameter could be read, and the documents are there. */
  readonly ok: boolean
  readonly lab: string | null
  readonly instruments: readonly InstrumentDescription[]
  readonly readbacks: Readbacks
  readonly safeState: Values
  readonly models: readonly string[]
  readonly skills: { readonly names: readonly string[]; readonly problems: readonly string[] }
  /** The paths under `documents` at which there is nothing. */
  readonly missingDocuments: readonly string[]
  readonly warnings: readonly string[]
}

export function checkLines(check: LabCheck): Line[] {
  const { ok, lab, instruments, readbacks, skills, models, missingDocuments } = check
  const name = lab ?? 'The built-in lab'
  const verdict = ok
    ? toned('green', `${name} is in order.`)
    : toned('red', `${name} is valid, but not everything in it can be read.`)

  return [
    ...instruments.flatMap((instrument) => instrumentLines(instrument, readbacks)),
    ...missingDocuments.map((path) => [toned('red', `documents: There is nothing at ${path}.`)]),
    ...check.warnings.map((warning) => [toned('yellow', warning)]),
    safeStateLine(check),
    `Skills: ${skills.names.join(', ')}`,
    ...skills.problems.map((problem) => [toned('yellow', `Skipped ${problem}`)]),
    models.length > 0 ? `Models (not contacted): ${models.join(', ')}` : 'No model is configured.',
    [verdict, ' Nothing was moved.'],
  ]
}

function safeStateLine({ safeState, instruments }: LabCheck): Line {
  const parameters = instruments.flatMap((instrument) => instrument.parameters)
  const settings = Object.entries(safeState).map(([id, value]) => {
    const parameter = parameters.find((each) => each.id === id)
    return `${id} ${formatValue(value, parameter?.kind === 'number' ? parameter.unit : '')}`
  })
  return settings.length > 0 ? `Safe state: ${settings.join(', ')}` : 'There is no safe state.'
}

function instrumentLines(instrument: InstrumentDescription, readbacks: Readbacks): Line[] {
  const rows = instrument.parameters.map((parameter) => [
    parameter.id,
    readingOf(parameter, readbacks[parameter.id]),
    toned('dim', rangeOf(parameter)),
  ])
  for (const { id, unit } of instrument.detectors) rows.push([id, unit, toned('dim', 'a detector')])

  const state = instrument.offline ? [[toned('red', instrument.offline)]] : table(rows)
  return [[toned('bold', instrument.name), `  ${instrument.driver}`], ...state, '']
}

function readingOf(parameter: ParameterDescription, reading?: Readbacks[string]): Span {
  if (!reading || 'error' in reading) return toned('red', reading?.error ?? 'not read')
  if (reading.quality === 'overload') return toned('yellow', 'overload')

  const value = formatValue(reading.value, parameter.kind === 'number' ? parameter.unit : '')
  return reading.quality === 'good' ? value : toned('yellow', `${value} (${reading.quality})`)
}

function rangeOf(parameter: ParameterDescription): string {
  if (!parameter.writable) return 'read-only'
  if (parameter.kind === 'choice') return parameter.choices.join(' or ')
  if (parameter.kind === 'text') {
    return parameter.maxBytes === null ? 'any text' : `a text of up to ${parameter.maxBytes} bytes`
  }
  if (!parameter.limits) return 'no limits'

  const [low, high] = parameter.limits
  return `${formatNumber(low)} to ${formatValue(high, parameter.unit)}`
}
