/** The terms with which a workflow states its grant, and how they read. */

import { InputError } from '../../common/errors.ts'
import type { Field } from '../../common/frames/frame.ts'
import { offsetBy } from '../../common/frames/units.ts'
import type { JsonObject } from '../../common/json.ts'
import { rangeOf } from '../../common/numbers.ts'
import { termInWords } from '../../common/text/grant-text.ts'
import type { Range, Value } from '../../instruments/contract.ts'
import { usesOf } from '../executor/grants.ts'
import { AXES, type Axis, type LabImager, limitsAlong } from '../executor/lab-imager.ts'
import { isWritable, type LabParameter, legsOf } from '../executor/lab-parameter.ts'
import { checkLimit } from '../executor/limits.ts'
import { checkSettable, goodReading } from '../executor/named-position.ts'
import { snapshotOf } from '../executor/snapshot.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { GrantTerm, Values } from '../store/records.ts'
import { restingValueOf } from './conditions.ts'

type TermOptions = Omit<GrantTerm, 'tool' | 'ranges'>

/** Moves of one parameter within a range. Refuses a range that the limits don't allow. */
export function sets(parameter: LabParameter, range: Range, options: TermOptions = {}): GrantTerm {
  const { id, instrument, driver } = parameter
  if (!isWritable(parameter)) throw new InputError(`${id} is read-only.`)
  if (driver.kind !== 'number') throw new InputError(`${id} is a ${driver.kind}, not a number.`)

  const [low, high] = range
  checkLimit(parameter, low)
  checkLimit(parameter, high)
  checkLimit(parameter, Number(legsOf(parameter, Infinity, low)[0]), 'the backlash overshoot to')
  return { tool: `${instrument}.set`, ranges: { [id]: range }, ...options }
}

/** Moves by these distances from where the run begins. The limits are checked from where it is now. */
export async function setsAbout(
  lab: Toolbox,
  parameter: LabParameter,
  [below, above]: Range,
  origins: Values = {},
): Promise<GrantTerm> {
  const now = Number(origins[parameter.id] ?? (await goodReading(lab, parameter)))
  const term = sets(parameter, [offsetBy(now, below), offsetBy(now, above)])
  return { ...term, offsets: { [parameter.id]: [below, above] } }
}

/** Sets of one parameter to these values, or to any between them if they are numbers. */
export function setsTo(
  parameter: LabParameter,
  values: readonly Value[],
  options: TermOptions = {},
) {
  const { id, instrument, driver } = parameter
  for (const value of values) checkSettable(parameter, value)
  if (driver.kind === 'number') return sets(parameter, rangeOf(values.map(Number)), options)

  const ranges = { [id]: [...new Set(values.map(String))] }
  return { tool: `${instrument}.set`, ranges, ...options }
}

/** What a workflow's `during` needs. */
export function setsDuring(lab: Toolbox, during: Values): Promise<GrantTerm[]> {
  const terms = Object.entries(during).map(async ([id, lit]) => {
    const parameter = lab.parameter(id)
    checkSettable(parameter, lit)
    restingValueOf(lab, id, lit, (await snapshotOf([parameter]))[id])
    return setsTo(parameter, [lit], { returns: true })
  })
  return Promise.all(terms)
}

/** Reading an instrument needs no approval, but the run then holds it with the others. */
export function reads({ instrument }: Pick<LabParameter, 'instrument'>): GrantTerm {
  return { tool: `${instrument}.read`, ranges: {} }
}

export type Size = Pick<Field, 'width' | 'height'>

export type Area = Readonly<Record<Axis, Range>>

/** Images of this size, centred anywhere in an area. Refuses any that would leave the limits. */
export function images(
  imager: LabImager,
  { size, centres }: { readonly size: Size; readonly centres: Area },
  options: TermOptions = {},
): GrantTerm {
  const ranges: Record<string, Range> = {}

  for (const axis of AXES) {
    const limited = limitsAlong(imager, axis)
    const [low, high] = centres[axis]
    checkLimit(limited, low - halfOf(size, axis), "the field's edge at")
    checkLimit(limited, high + halfOf(size, axis), "the field's edge at")
    if (imager.axes) ranges[limited.id] = centres[axis]
  }
  return { tool: `${imager.name}.acquire_image`, ranges, ...options }
}

/** Where a field of this size may be centred. With no limits, the ranges are infinite. */
export function centresWithin(imager: LabImager, size: Size): Area {
  function along(axis: Axis): Range {
    const [low, high] = limitsAlong(imager, axis).limits ?? [-Infinity, Infinity]
    return [low + halfOf(size, axis), high - halfOf(size, axis)]
  }
  return { x: along('x'), y: along('y') }
}

function halfOf({ width, height }: Size, axis: Axis): number {
  return (axis === 'x' ? width : height) / 2
}

/** Calls like this one, wherever it goes now. Refuses one that the limits don't allow. */
export async function callsLike(
  lab: Toolbox,
  call: { readonly tool: string; readonly input: JsonObject; readonly folder: string },
  options: TermOptions = {},
): Promise<GrantTerm> {
  const plan = await lab.plan(call.tool, call.input, call.folder)
  const ranges = plan.moves.map(({ parameter, to }) => {
    return [parameter, typeof to === 'number' ? [to, to] : [to]]
  })
  const uses = options.times === undefined ? {} : { times: options.times * usesOf(plan) }
  const term = { tool: call.tool, ranges: Object.fromEntries(ranges), ...options, ...uses }
  const follows = axesLeftOut(lab, call).filter((id) => id in term.ranges)
  return follows.length > 0 ? { ...term, follows } : term
}

/** The stage axes along which an exposure is given no place. */
function axesLeftOut(lab: Toolbox, { tool, input }: { tool: string; input: JsonObject }) {
  const { axes } = lab.imagers.find(({ name }) => tool.startsWith(`${name}.`)) ?? {}
  if (!axes || !/\.(acquire_image|acquire_series|line_scan)$/.test(tool)) return []
  return AXES.filter((axis) => input[axis] === undefined).map((axis) => axes[axis].id)
}

export function describeTerm(lab: Toolbox, term: GrantTerm): string {
  return termInWords(term, (id) => lab.parameters.find((each) => each.id === id)?.unit ?? '')
}

export function instrumentsIn(lab: Toolbox, terms: readonly GrantTerm[]): string[] {
  return [...new Set(terms.flatMap(({ tool }) => lab.tool(tool).instruments))]
}
