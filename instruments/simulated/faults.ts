import { z } from 'zod'

const FaultKind = z.enum([
  'stuck-stage',
  'beam-loss',
  'hung-move',
  'hung-acquisition',
  'dropped-frame',
])
export type FaultKind = z.infer<typeof FaultKind>

/** Strikes `count` moves or acquisitions, the first being number `from`. With no count, it lasts. */
export const Fault = z.strictObject({
  kind: FaultKind,
  from: z.int().positive().default(1),
  count: z.int().positive().optional(),
})
export type Fault = z.infer<typeof Fault>

export const FaultRequest = z.strictObject({
  kind: z.enum([...FaultKind.options, 'none']).describe('"none" ends every fault that has begun'),
  count: z
    .int()
    .positive()
    .optional()
    .describe('How many moves or acquisitions it strikes. Without this, it lasts'),
})

const Counts = z.object({ moves: z.int(), acquisitions: z.int() })

export const FaultLog = z.object({
  made: Counts,
  /** The lab file's faults that began by these counts are over. */
  repairedAt: Counts,
  requested: z.array(Fault),
})
export type FaultLog = z.infer<typeof FaultLog>

export const emptyFaultLog: FaultLog = {
  made: { moves: 0, acquisitions: 0 },
  repairedAt: { moves: 0, acquisitions: 0 },
  requested: [],
}

const COUNTED_IN = {
  'stuck-stage': 'moves',
  'hung-move': 'moves',
  'beam-loss': 'acquisitions',
  'hung-acquisition': 'acquisitions',
  'dropped-frame': 'acquisitions',
} as const

/** Whether a fault of this kind strikes the next move or acquisition. */
export function strikesNext(kind: FaultKind, planned: readonly Fault[], log: FaultLog): boolean {
  const next = log.made[COUNTED_IN[kind]] + 1
  const unrepaired = planned.filter(({ from }) => from > log.repairedAt[COUNTED_IN[kind]])

  return [...unrepaired, ...log.requested].some(
    (fault) =>
      fault.kind === kind && next >= fault.from && next < fault.from + (fault.count ?? Infinity),
  )
}

export function countOne(log: FaultLog, event: 'moves' | 'acquisitions'): FaultLog {
  return { ...log, made: { ...log.made, [event]: log.made[event] + 1 } }
}

export function requestFault(log: FaultLog, request: z.infer<typeof FaultRequest>): FaultLog {
  const { kind, count } = request
  if (kind === 'none') {
    // A fault that is due next already shows, as a beam that reads zero.
    const repairedAt = { moves: log.made.moves + 1, acquisitions: log.made.acquisitions + 1 }
    return { ...log, repairedAt, requested: [] }
  }

  const others = log.requested.filter((fault) => fault.kind !== kind)
  return { ...log, requested: [...others, { kind, from: log.made[COUNTED_IN[kind]] + 1, count }] }
}
