import { InputError } from '../../common/errors.ts'
import { formatNumber, formatValue } from '../../common/frames/units.ts'
import { type Json, valueAt } from '../../common/json.ts'
import type { Range, Value } from '../../instruments/contract.ts'

/** A limit on an argument of a tool. */
export type ArgumentLimit = { readonly tool: string; readonly path: string; readonly range: Range }

export interface Limited {
  readonly id: string
  readonly unit: string
  readonly limits: Range | undefined
}

/** Forgives the rounding in a computed edge, as in 0.1 + 0.2, and nothing that hardware resolves. */
const ROUNDING = 4 * Number.EPSILON

export function isWithin(value: number, [low, high]: Range): boolean {
  const slack = Math.abs(value) * ROUNDING
  return Number.isFinite(value) && value >= low - slack && value <= high + slack
}

export function formatRange([low, high]: Range, unit = ''): string {
  return `${formatNumber(low)} to ${formatValue(high, unit)}`
}

/** `what` introduces a value that was not itself asked for: "the field's edge at". */
export function checkLimit({ id, unit, limits }: Limited, value: number, what = ''): void {
  if (!limits || isWithin(value, limits)) return

  // Rounded for reading, a value just past a limit would seem to be on it.
  const looksInside = isWithin(Number(formatNumber(value)), limits)
  const shown = looksInside ? `${value} ${unit}`.trimEnd() : formatValue(value, unit)
  const subject = `${what} ${shown}`.trimStart()
  throw new InputError(`${id}: ${subject} is outside the limits ${formatRange(limits, unit)}.`)
}

/** An instrument's own tool has taken a parameter past its limits. */
export class LimitBroken extends Error {
  override readonly name = 'LimitBroken'
}

/** One that was outside already may stay there, or come nearer. */
export function checkStayedWithin(
  { id, unit, limits, tolerance }: Limited & { readonly tolerance: number },
  before: Value | undefined,
  after: Value | undefined,
): void {
  if (!limits || typeof after !== 'number') return

  const excessOf = (value: number) => Math.max(limits[0] - value, value - limits[1], 0)
  const allowed = (typeof before === 'number' ? excessOf(before) : 0) + tolerance
  if (isWithin(after, limits) || excessOf(after) <= allowed) return

  const where = `${formatValue(after, unit)}, outside the limits ${formatRange(limits, unit)}`
  throw new LimitBroken(`It left ${id} at ${where}.`)
}

export function checkArgument({ tool, path, range }: ArgumentLimit, input: Json): void {
  const id = `${tool}.${path}`
  const argument = valueAt(input, path)
  if (argument === undefined) return

  for (const value of Array.isArray(argument) ? argument : [argument]) {
    if (typeof value !== 'number') throw new InputError(`${id} has limits, so it must be a number.`)
    checkLimit({ id, unit: '', limits: range }, value)
  }
}
