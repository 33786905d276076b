import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import { formatValue } from '../../../common/frames/units.ts'
import type { Value } from '../../../instruments/contract.ts'
import type { Move } from '../../store/records.ts'
import { asSent, drive, type LabParameter, legsOf, read, timeAllowedMs } from '../lab-parameter.ts'
import { checkLimit, formatRange } from '../limits.ts'
import { defineTool, type Tool, type ToolContext } from '../tool.ts'

type Target = Value | { readonly by: number }

interface PlannedMove {
  readonly parameter: LabParameter
  readonly move: Move
  readonly legs: readonly Value[]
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
        if (target !== undefined) planned.push(await planMove(parameter, target))
      }

      return {
        sent: Object.fromEntries(planned.map(({ parameter, move }) => [parameter.name, move.to])),
        summary: `Set ${planned.map(({ move }) => describeMove(move)).join(', ')}`,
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

  const allowed = limits ? formatRange(limits, unit) : unit
  const error = `expected a number${unit && ` in ${unit}`}, or { by: number }`
  const to = z.number().meta(form({ ...hint, label: 'to' }))
  const distance = z.number().meta(form({ parameter: id, ofParameter: 'distance' }))
  const by = z.strictObject({ by: distance }).meta(form({ label: 'by' }))

  return z
    .union([to, by], { error })
    .optional()
    .meta(form({ label: name }))
    .describe(allowed ? `${driver.description} (${allowed})` : driver.description)
}

export async function planMove(parameter: LabParameter, target: Target): Promise<PlannedMove> {
  const { id, unit } = parameter
  if (typeof target === 'number') checkLimit(parameter, Number(asSent(parameter, target)))

  const { value: from, quality } = await read(parameter)
  if (quality === 'unreferenced') throw new InputError(`${id} is not referenced. Home it first.`)
  if (typeof target === 'object' && quality === 'stale') {
    throw new InputError(`${id}: its reading is stale, so a relative move has no starting point.`)
  }

  const to = asSent(parameter, typeof target === 'object' ? Number(from) + target.by : target)
  const legs = legsOf(parameter, from, to).map((leg) => asSent(parameter, leg))
  if (typeof to === 'string') return { parameter, legs, move: { parameter: id, unit, from, to } }

  if (!Number.isFinite(to)) throw new InputError(`${id}: the target is not a finite number.`)
  const furthest = Number(legs[0])
  checkLimit(parameter, to)
  checkLimit(parameter, furthest, 'the backlash overshoot to')

  const reach = furthest === to ? {} : { reach: [furthest, to] as const }
  return { parameter, legs, move: { parameter: id, unit, from, to, ...reach } }
}

/** Each is confirmed before the next moves: a focus that stuck must not be followed by a slide. */
async function driveInTurn(planned: readonly PlannedMove[], context: ToolContext) {
  const measured: Record<string, Value> = {}
  for (const { parameter, legs } of planned) {
    const value = await drive(parameter, legs, context)
    context.readBack({ [parameter.id]: value })
    measured[parameter.name] = value
  }
  return measured
}

function describeMove({ parameter, unit, from, to }: Move): string {
  return `${parameter} ${formatValue(from)} → ${formatValue(to, unit)}`
}
