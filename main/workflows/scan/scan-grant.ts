import type { Range } from '../../../instruments/contract.ts'
import { AXES, type LabImager } from '../../executor/lab-imager.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { GrantTerm } from '../../store/records.ts'
import { callsLike, sets } from '../../tasks/grant-terms.ts'
import type { FieldInput } from '../field-input.ts'
import { grantToMeasure } from '../measure.ts'
import { type Exposure, exposuresOf, grantToAimBack } from '../way-back.ts'
import { type Axis, countPoints, measuresOf, type ScanInput } from './scan-input.ts'

export async function scanGrant(scan: ScanInput, lab: Toolbox, folder: string) {
  const times = countPoints(scan.axes)
  const returns = scan.returnToStart
  const terms = scan.axes.map((axis) => {
    const options = { times: times + Number(returns), returns }
    return sets(lab.parameter(axis.parameter), rangeOf(axis), options)
  })

  const swept = Object.fromEntries(scan.axes.map((axis) => [axis.parameter, rangeOf(axis)]))
  const { retakes, countTime } = scan
  const measuring = { folder, times, swept, retakes, countTime }
  terms.push(...(await grantToMeasure(lab, measuresOf(scan), measuring)))
  if (scan.imager) terms.push(await grantToImage(scan, lab, lab.imager(scan.imager), folder))
  return returns ? [...terms, ...grantToAimBack(lab, exposuresIn(scan))] : terms
}

export function exposuresIn(scan: ScanInput): Exposure[] {
  const { imager, field: input = {} } = scan
  return [...exposuresOf(measuresOf(scan)), ...(imager ? [{ imager, input }] : [])]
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

/** Planning the fields at the grid's two far corners checks every field's edges. */
async function grantToImage(scan: ScanInput, lab: Toolbox, imager: LabImager, folder: string) {
  const tool = `${imager.name}.acquire_image`
  const [first, last] = [scan.axes.map(({ from }) => from), scan.axes.map(({ to }) => to)]
  await lab.plan(tool, fieldAt(scan, imager, last), folder)

  const input = fieldAt(scan, imager, first)
  const options = { times: countPoints(scan.axes), retakes: scan.retakes }
  const term = await callsLike(lab, { tool, input, folder }, options)

  const scanned = scan.axes.filter(({ parameter }) => parameter in term.ranges)
  const ranges = Object.fromEntries(scanned.map((axis) => [axis.parameter, rangeOf(axis)]))
  return { ...term, ranges: { ...term.ranges, ...ranges } } satisfies GrantTerm
}

function rangeOf({ from, to }: Axis): Range {
  return [Math.min(from, to), Math.max(from, to)]
}
