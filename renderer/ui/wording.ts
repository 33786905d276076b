import { displayUnit, formatValue } from '../../common/frames/units.ts'
import { harmless } from '../../common/text/harmless.ts'
import type { Value } from '../../instruments/contract.ts'

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' })
const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' })

/** "12.5 µm" */
export function quantity(value: Value, unit: string): string {
  return harmless(formatValue(value, displayUnit(unit)))
}

/** "scope.z (µm)" */
export function axisTitle(name: string, unit: string): string {
  return unit ? `${name} (${displayUnit(unit)})` : name
}

/** The engine writes "12 um" for any terminal. Outside quotes it reads "12 µm", on one line. */
export function withSymbols(sentence: string): string {
  const symbolOf = (quoted: string, unit?: string) => (unit ? `\u00a0${displayUnit(unit)}` : quoted)
  return harmless(sentence).replace(/"(?:[^"\\]|\\.)*"|(?<=\d) ([umn][msAV])\b/g, symbolOf)
}

/** The time of day, with the date unless it is today's. */
export function moment(at: number): string {
  const today = new Date(at).toDateString() === new Date().toDateString()
  return today ? clock.format(at) : `${day.format(at)}, ${clock.format(at)}`
}
