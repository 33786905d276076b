/** A bridge's parameters, detectors and tools, as the contract has them. */
import { z } from 'zod'
import type { Json } from '../../common/json.ts'
import type { Detector, InstrumentTool, Operation, Parameter, Range, Value } from '../contract.ts'
import { inputSchema } from '../mcp/server/input-schema.ts'
import type { BridgeProcess } from './process.ts'
import {
  countOf,
  type Description,
  type ParameterDescription,
  readingOf,
  type SentCount,
  type SentReading,
  type ToolDescription,
} from './protocol.ts'

/** The process that serves the instrument now. Throws, with the reason, while there is none. */
export type Current = () => BridgeProcess

/** What a lab file may say of any bridged parameter, over what its library does. */
export const Tuning = z.strictObject({
  description: z.string().min(1).optional(),
  unit: z.string().min(1).optional(),
  limits: z
    .tuple([z.number(), z.number()])
    .refine(([low, high]) => low < high, 'the low limit must be below the high one')
    .optional(),
  tolerance: z.number().positive().optional(),
  wraps: z.number().positive().optional(),
  readOnly: z.boolean().optional(),
  settleMs: z.int().nonnegative().optional(),
  timeoutMs: z.int().positive().optional(),
})

export type Tuning = z.infer<typeof Tuning>

export function parameterOf(
  name: string,
  told: ParameterDescription,
  tuning: Tuning,
  current: Current,
): Parameter {
  async function write(target: Value, operation: Operation): Promise<void> {
    await current().request('write', { name, target }, operation)
  }
  async function entailed(target: number) {
    return (await current().request<Record<string, number>>('entailed', { name, target })).result
  }
  const updatedAt = async () => (await current().request<number>('updatedAt', { name })).result

  const common = {
    description: tuning.description ?? told.description,
    isAway: told.isAway,
    noReadback: told.noReadback,
    servo: told.servo ?? undefined,
    alsoChanges: told.alsoChanges,
    measuresWhenRead: told.measuresWhenRead,
    settleMs: tuning.settleMs,
    timeoutMs: tuning.timeoutMs ?? told.timeoutMs ?? undefined,
    read: async () => readingOf((await current().request<SentReading>('read', { name })).result),
    ...(told.isWritable && !tuning.readOnly && { write }),
    ...(told.follows && { follows: { canStop: false } }),
    ...(told.updatesItself && { updatedAt }),
  }
  if (told.kind === 'choice') return { ...common, kind: 'choice', choices: told.choices }
  if (told.kind === 'text') return { ...common, kind: 'text', maxBytes: told.maxBytes ?? undefined }

  return {
    ...common,
    kind: 'number',
    unit: tuning.unit ?? told.unit,
    limits: limitsOf(told, tuning),
    tolerance: tuning.tolerance ?? told.tolerance ?? undefined,
    resolution: told.resolution ?? undefined,
    wraps: tuning.wraps,
    ...(told.entails && { entailed }),
    ...(told.isWhole && { asSent: Math.round }),
  }
}

/** The lab file can only narrow the device's own. An open end is as far as JSON goes. */
function limitsOf(told: ParameterDescription, tuning: Tuning): Range | undefined {
  const lows = [told.limits?.[0], tuning.limits?.[0]].filter((each) => typeof each === 'number')
  const highs = [told.limits?.[1], tuning.limits?.[1]].filter((each) => typeof each === 'number')
  if (lows.length + highs.length === 0) return undefined
  return [Math.max(-Number.MAX_VALUE, ...lows), Math.min(Number.MAX_VALUE, ...highs)]
}

export function detectorsOf(
  told: Description['detectors'],
  current: Current,
): Record<string, Detector> {
  const names = Object.keys(told)
  const triggers = new Map(names.map((name) => [name, actOf('trigger', name, current)]))
  const timers = new Map(names.map((name) => [name, timerOf(name, current)]))

  const detectors = Object.entries(told).map(([name, each]): [string, Detector] => [
    name,
    {
      description: each.description,
      unit: each.unit,
      ...(each.stages && { stage: actOf('stage', name, current) }),
      trigger: triggers.get(each.triggeredAs) ?? actOf('trigger', name, current),
      ...(each.timedAs !== null && { setCountTime: timers.get(each.timedAs) }),
      async read() {
        const { result, arrays } = await current().request<SentCount>('readCount', { name })
        return countOf(result, arrays)
      },
    },
  ])
  return Object.fromEntries(detectors)
}

function actOf(method: 'stage' | 'trigger', name: string, current: Current): Detector['trigger'] {
  return async (operation) => void (await current().request(method, { name }, operation))
}

function timerOf(name: string, current: Current): NonNullable<Detector['setCountTime']> {
  return async (seconds, operation) => {
    await current().request('setCountTime', { name, seconds }, operation)
  }
}

export function toolOf(
  instrument: string,
  told: ToolDescription,
  current: Current,
): InstrumentTool {
  const { name, description, effect, operatorOnly, inputs } = told
  const required = Object.keys(inputs).filter((key) => inputs[key]?.default === undefined)
  const defaults = Object.entries(inputs).map(([key, schema]) => [key, schema.default])

  return {
    name,
    description,
    effect,
    operatorOnly,
    moves: told.moves.map((parameter) => `${instrument}.${parameter}`),
    input: inputSchema({ type: 'object', properties: inputs, required }),
    async run(given, operation) {
      const input = { ...Object.fromEntries(defaults), ...given }
      return (await current().request<Json>('run', { name, input }, operation)).result
    },
  }
}
