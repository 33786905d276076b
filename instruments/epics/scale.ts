import { InputError } from '../../common/errors.ts'
import { formatNumber } from '../../common/frames/units.ts'
import type { Range } from '../contract.ts'
import type { Channel } from './channel-access/channel.ts'
import { UNIT_BYTES } from './channel-access/values.ts'

/** EGU is free text. Each row is one unit, with the spelling that Fiducial uses first. */
const SPELLINGS = [
  ['um', 'µm', 'μm', 'micron', 'microns', 'micrometer', 'micrometre'],
  ['mm', 'millimeter', 'millimetre'],
  ['nm', 'nanometer', 'nanometre'],
  ['deg', '°', 'degree', 'degrees'],
  ['degC', 'C', '°C', 'deg C', 'celsius'],
  ['K', 'kelvin'],
  ['V', 'volt', 'volts'],
  ['A', 'amp', 'amps'],
  ['s', 'sec', 'second', 'seconds'],
]

/** The lab file's unit, or else the records'. Nothing is converted, so all must agree. */
export function unitOf(id: string, given: string | undefined, channels: readonly Channel[]) {
  let unit = given
  let source = 'the lab file'

  for (const { name, last } of channels) {
    if (!last?.unit) continue
    if (unit === undefined) {
      unit = last.unit.length > 2 ? usualSpelling(last.unit) : last.unit
      source = name
    } else if (keyOf(unit) !== keyOf(last.unit)) {
      throw new InputError(
        `${id}: ${source} says ${unit}, but ${name} is in ${last.unit}. ` +
          'Values are not converted, so the units must be the same.',
      )
    }
  }
  return unit ?? ''
}

/** What both allow. An output record would clip a value beyond its limits, and go there. */
export function limitsOf(id: string, given: Range | undefined, record: Range | undefined) {
  if (!given || !record) return given ?? record

  const limits: Range = [Math.max(given[0], record[0]), Math.min(given[1], record[1])]
  if (limits[0] <= limits[1]) return limits
  throw new InputError(
    `${id}: the limits ${formatLimits(given)} are outside the record's, ${formatLimits(record)}.`,
  )
}

export function formatLimits(limits: Range): string {
  return limits.map(formatNumber).join(' to ')
}

function keyOf(unit: string): string {
  return asServed(usualSpelling(unit))
}

function usualSpelling(unit: string): string {
  const isSame = (spelling: string) => asServed(spelling) === asServed(unit)
  return SPELLINGS.find((row) => row.some(isSame))?.[0] ?? unit
}

/** Cut as a server cuts it. Case counts in a symbol (mV, MV), but not in a word. */
function asServed(unit: string): string {
  const cut = Buffer.from(unit).toString('utf8', 0, UNIT_BYTES).trim()
  return /^(deg|[a-z]{5}|volt|amp|sec)/i.test(cut) ? cut.toLowerCase() : cut
}
