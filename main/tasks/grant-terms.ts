/** The terms with which a workflow states its grant, and how they read. */

import { InputError } from '../../common/errors.ts'
import type { Field } from '../../common/frames/frame.ts'
import type { JsonObject } from '../../common/json.ts'
import { termInWords } from '../../common/text/grant-text.ts'
import type { Range } from '../../instruments/contract.ts'
import { usesOf } from '../executor/grants.ts'
import { AXES, type Axis, type LabImager, limitsAlong } from '../executor/lab-imager.ts'
import { isWritable, type LabParameter, legsOf } from '../executor/lab-parameter.ts'
import { checkLimit } from '../executor/limits.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { GrantTerm } from '../store/records.ts'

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
