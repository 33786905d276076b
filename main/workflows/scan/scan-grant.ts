import { offsetBy } from '../../../common/frames/units.ts'
import type { Range } from '../../../instruments/contract.ts'
import { AXES, type LabImager } from '../../executor/lab-imager.ts'
import { goodReading } from '../../executor/named-position.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { GrantTerm, Values } from '../../store/records.ts'
import { callsLike, sets } from '../../tasks/grant-terms.ts'
import type { FieldInput } from '../field-input.ts'
import { grantToMeasure } from '../measure.ts'
import { type Exposure, exposuresOf, grantToAimBack } from '../way-back.ts'
import { type Axis, extentOf } from './axis.ts'
import type { ScanInput } from './scan-input.ts'
import { signalsIn } from './scan-signals.ts'
import { countPoints } from './snake.ts'

type Swept = Readonly<Record<string, Range>>

export async function scanGrant(
  scan: ScanInput,
  lab: Toolbox,
  folder: string,
  origins: Values = {},
): Promise<GrantTerm[]> {
  const { axes, retakes, repeats = 1, returnToStart } = scan
  const points = countPoints(axes)
  const swept: Record<string, Range> = {}
  const terms: GrantTerm[] = []

  for (const axis of axes) {
    const parameter = lab.parameter(axis.parameter)
    const range = await rangeOf(axis, lab, origins)
    const returns = returnToStart || axis.relative === true
    const times = points + Number(returns || scan.fit?.moveTo !== undefined)
    terms.push(sets(parameter, range, { times, returns }))
    swept[parameter.id] = range
  }

  const times = points * repeats
  const ownTimes = axes.flatMap(({ regions = [] }) => regions.flatMap((it) => it.countTime ?? []))
  const measuring = { folder, times, swept, retakes, countTime: scan.countTime ?? ownTimes[0] }
  terms.push(...(await grantToMeasure(lab, signalsIn(scan, lab).measures, measuring)))
  if (scan.imager) terms.push(await grantToImage(scan, lab, lab.imager(scan.imager), measuring))

  const unplaced = axes.filter(({ parameter, relative }) => relative && !(parameter in origins))
  const granted = terms.map((term) => withOffsets(term, unplaced))
  return returnToStart ? [...granted, ...grantToAimBack(lab, exposuresIn(scan))] : granted
}

export function exposuresIn({ measure = [], imager, field: input = {} }: ScanInput): Exposure[] {
  return [...exposuresOf([measure].flat()), ...(imager ? [{ imager, input }] : [])]
}

/** The field at one point. An axis that is scanned carries the field along with it. */
export function fieldAt(
  scan: ScanInput,
  imager: LabImager,
  targets: readonly number[],
): FieldInput {
  const field = { ...scan.field }

  for (const direction of AXES) {
    const index = scan.axes.findIndex(({ parameter }) => parameter === imager.axes?.[direction].id)
    if (index >= 0) field[direction] = targets[index]
  }
  return field
}

/** Until the run has begun, a relative axis is checked about where it is now. */
async function rangeOf(axis: Axis, lab: Toolbox, origins: Values): Promise<Range> {
  const parameter = lab.parameter(axis.parameter)
  const [low, high] = extentOf(axis)
  if (!axis.relative || parameter.driver.kind !== 'number') return [low, high]

  const origin = Number(origins[parameter.id] ?? (await goodReading(lab, parameter)))
  return [offsetBy(origin, low), offsetBy(origin, high)]
}

function withOffsets(term: GrantTerm, relative: readonly Axis[]): GrantTerm {
  const own = relative.filter(({ parameter }) => parameter in term.ranges)
  const offsets = Object.fromEntries(own.map((axis) => [axis.parameter, extentOf(axis)]))
  return own.length > 0 ? { ...term, offsets } : term
}

/** Planning the fields at the grid's two far corners checks every field's edges. */
async function grantToImage(
  scan: ScanInput,
  lab: Toolbox,
  imager: LabImager,
  { folder, times, swept }: { folder: string; times: number; swept: Swept },
): Promise<GrantTerm> {
  const tool = `${imager.name}.acquire_image`
  const fieldAtEnd = (end: 0 | 1) => {
    const corner = scan.axes.map(({ parameter }) => Number(swept[parameter]?.[end]))
    return fieldAt(scan, imager, corner)
  }
  await lab.plan(tool, fieldAtEnd(1), folder)

  const options = { times, retakes: scan.retakes }
  const term = await callsLike(lab, { tool, input: fieldAtEnd(0), folder }, options)
  const scanned = Object.entries(swept).filter(([id]) => id in term.ranges)
  return { ...term, ranges: { ...term.ranges, ...Object.fromEntries(scanned) } }
}
