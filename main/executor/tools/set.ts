import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import { formatValue, withoutNoise } from '../../../common/frames/units.ts'
import type { Range, TextParameter, Value } from '../../../instruments/contract.ts'
import type { Move } from '../../store/records.ts'
import { drive, timeAllowedMs, unwrapped, waysRound } from '../arrival.ts'
import {
  agrees,
  asSent,
  formatReading,
  type LabParameter,
  legsOf,
  read,
  whyTooLong,
} from '../lab-parameter.ts'
import { checkLimit, formatRange, isWithin } from '../limits.ts'
import { keepingLimits, snapshotOf } from '../snapshot.ts'
import { defineTool, type Tool, type ToolContext } from '../tool.ts'

type Target = Value | { readonly by: number } | { readonly exactly: number }

const ANY: Range = [-Infinity, Infinity]

interface PlannedMove {
  readonly parameter: LabParameter
  readonly move: Move
  readonly legs: readonly Value[]
  /** The target, with nothing left to resolve. */
  readonly sent: Target
  /** What else its write may change. */
  readonly others?: readonly LabParameter[]
}

export function setTool(instrument: string, parameters: readonly LabParameter[]): Tool {
  const shape = Object.fromEntries(parameters.map((each) => [each.name, targetSchema(each)]))
  const names = Object.keys(shape).join(', ')

  return defineTool({
    name: `${instrument}.set`,
    description:
      `Sets parameters of ${instrument}, waits, and returns their measured values. A target is ` +
      `absolute, or { "by": distance }. Several are set one at a time, in the order ${names}.`,
    effect: 'act',
    kind: 'set',
    instruments: [instrument],
    input: z.strictObject(shape).refine((targets) => Object.keys(targets).length > 0, {
      error: `give a target for at least one of ${names}`,
      when: ({ issues }) => issues.length === 0,
    }),

    async plan(targets) {
      const planned: PlannedMove[] = []
      for (const parameter of parameters) {
        const target = targets[parameter.name]
        if (target === undefined) continue
        planned.push(await withOthers(await planMove(parameter, target), parameters))
      }

      return {
        sent: Object.fromEntries(planned.map(({ parameter, sent }) => [parameter.name, sent])),
        summary: `Set ${planned.map(describePlanned).join(', ')}`,
        moves: planned.map(({ move }) => move),
        timeoutMs: planned.reduce((ms, each) => ms + timeAllowedMs(each.parameter, each.legs), 0),
        run: (context) => driveInTurn(planned, context),
      }
    },
  })
}

function targetSchema({
  id,
  name,
  driver,
  limits,
  unit,
}: LabParameter): z.ZodType<Target | undefined> {
  const hint = { parameter: id, label: name, ofParameter: 'value' } as const
  if (driver.kind === 'choice') {
    return z.enum(driver.choices).optional().meta(form(hint)).describe(driver.description)
  }
  if (driver.kind === 'text') {
    const most = driver.maxBytes === undefined ? '' : ` (at most ${driver.maxBytes} bytes)`
    return textSchema(driver).optional().meta(form(hint)).describe(`${driver.description}${most}`)
  }

  const allowed = limits ? formatRange(limits, unit) : unit
  const error = `expected a number${unit && ` in ${unit}`}, or { by: number }`
  const to = z.number().meta(form({ ...hint, label: 'to' }))
  const distance = z.number().meta(form({ parameter: id, ofParameter: 'distance' }))
  const by = z.strictObject({ by: distance }).meta(form({ label: 'by' }))

  const exactly = z
    .strictObject({ exactly: z.number().meta(form({ ...hint, label: 'to' })) })
    .meta(form({ label: 'exactly' }))
    .describe('To this very value, and not the short way round')

  return z
    .union(driver.wraps ? [to, by, exactly] : [to, by], { error })
    .optional()
    .meta(form({ label: name }))
    .describe(allowed ? `${driver.description} (${allowed})` : driver.description)
}

function textSchema(driver: TextParameter) {
  return z.string().superRefine((text, context) => {
    const message = whyTooLong(driver, text)
    if (message) context.addIssue({ code: 'custom', message })
  })
}

export async function planMove(parameter: LabParameter, target: Target): Promise<PlannedMove> {
  const { id, unit } = parameter
  if (typeof target === 'number') checkLimit(parameter, Number(asSent(parameter, target)))

  const { value: from, quality } = await read(parameter)
  if (quality === 'unreferenced') throw new InputError(`${id} is not referenced. Home it first.`)
  if (typeof target === 'object' && 'by' in target && quality !== 'good') {
    throw new InputError(
      `${id}: its reading is ${quality}, so a relative move has no starting point.`,
    )
  }

  if (typeof target !== 'string') return planTravel(parameter, from, target)
  return {
    parameter,
    legs: [target],
    sent: target,
    move: { parameter: id, unit, from, to: target },
  }
}

/** What a preset or a pseudo axis moves is planned as a move of its own, and so held to its limits. */
async function withOthers(planned: PlannedMove, all: readonly LabParameter[]) {
  const { driver } = planned.parameter
  const { alsoChanges = {} } = driver
  const known = driver.kind === 'number' ? await driver.entailed?.(Number(planned.move.to)) : {}
  const others = all.filter(({ name }) => Object.hasOwn(alsoChanges, name))
  const entails: Move[] = []

  for (const other of others) {
    const target = known?.[other.name] ?? alsoChanges[other.name]?.[planned.move.to]
    if (target === undefined) continue

    const { move } = await planMove(other, target)
    if (!agrees(other, move.from, move.to)) entails.push(move)
  }
  return { ...planned, others, move: { ...planned.move, ...(entails.length > 0 && { entails }) } }
}

function planTravel(parameter: LabParameter, from: Value, target: Exclude<Target, string>) {
  const { id, unit, driver } = parameter
  const start = unwrapped(parameter, Number(from))
  const to = Number(asSent(parameter, absolute(target, start)))
  if (!Number.isFinite(to)) throw new InputError(`${id}: the target is not a finite number.`)
  checkLimit(parameter, to)

  const legsTo = (end: number) => legsOf(parameter, start, end).map((leg) => asSent(parameter, leg))
  const isAllowed = (leg: Value) => isWithin(Number(leg), parameter.limits ?? ANY)
  const ways = typeof target === 'number' ? waysRound(parameter, start, to) : []
  const end = ways.find((way) => legsTo(way).every(isAllowed)) ?? to

  const legs = legsTo(end)
  const furthest = Number(legs[0])
  checkLimit(parameter, furthest, 'the backlash overshoot to')

  const wraps = driver.kind === 'number' && driver.wraps !== undefined
  const reach = legs.length > 1 ? { reach: [furthest, end] as const } : {}
  const turn = wraps && Number.isFinite(start) ? { by: withoutNoise(end - start, end) } : {}
  const move = { parameter: id, unit, from, to, ...reach, ...turn }
  return { parameter, legs, move, sent: wraps && typeof target !== 'number' ? { exactly: to } : to }
}

function absolute(target: Exclude<Target, string>, start: number): number {
  if (typeof target === 'number') return target
  return 'by' in target ? start + target.by : target.exactly
}

/** Each is confirmed before the next moves: a focus that stuck must not be followed by a slide. */
async function driveInTurn(planned: readonly PlannedMove[], context: ToolContext) {
  const measured: Record<string, Value> = {}
  for (const { parameter, legs, others = [] } of planned) {
    const limited = others.filter(({ limits }) => limits)
    const value = await keepingLimits(limited, context.signal, () =>
      drive(parameter, legs, context),
    )
    context.readBack({ [parameter.id]: value, ...(await snapshotOf(others)) })
    measured[parameter.name] = value
  }
  return measured
}

function describePlanned({ parameter, move }: PlannedMove): string {
  if (parameter.driver.kind !== 'text') return describeMove(move)
  return `${parameter.id} ${formatReading(parameter, move.from)} → ${formatReading(parameter, move.to)}`
}

function describeMove({ parameter, unit, from, to, by, entails }: Move): string {
  const besides = entails ? ` (with ${entails.map(describeMove).join(', ')})` : ''
  const turning = by === undefined ? '' : ` (turning by ${formatValue(by, unit)})`
  return `${parameter} ${formatValue(from)} → ${formatValue(to, unit)}${turning}${besides}`
}
