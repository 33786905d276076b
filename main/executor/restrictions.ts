/** What the lab file forbids beyond its limits. The safe state is exempt from all of it. */
import { formatValue } from '../../common/frames/units.ts'
import type { Move } from '../store/records.ts'
import { type CallRequest, NotSent } from './call-request.ts'
import type { Interlocks } from './guard/interlocks.ts'
import { instrumentOf } from './lab-parameter.ts'
import { isWithin } from './limits.ts'
import type { Plan, Tool } from './tool.ts'
import type { Toolbox } from './toolbox.ts'

export const READ_ONLY = 'The lab is read-only.'

/** A call met a tripped interlock, or the safe state. The operator's is refused, and a run's is held. */
export class Tripped extends NotSent {
  constructor(reason: string) {
    super('refused', reason)
  }
}

export function withEntailed(moves: readonly Move[]): Move[] {
  return moves.flatMap((move) => [move, ...(move.entails ?? [])])
}

export function checkSteps(
  maxStep: Readonly<Record<string, number>>,
  moves: readonly Move[],
): void {
  for (const { parameter, unit, from, to, by } of withEntailed(moves)) {
    const most = maxStep[parameter]
    const start = by === undefined ? Number(from) : Number(to) - by
    if (most === undefined || isWithin(Number(to), [start - most, start + most])) continue

    const step = formatValue(Math.abs(Number(to) - start), unit)
    const largest = formatValue(most, unit)
    throw new NotSent('refused', `${parameter}: a step of ${step} is more than ${largest} at once.`)
  }
}

/**
 * Whether a call may go ahead under a tripped interlock: it sets only the watched parameter or safe
 * values, or it is the operator's use of one of the watched instrument's own tools.
 */
export function isRemedy(
  { interlocks, toolbox }: { readonly interlocks: Interlocks; readonly toolbox: Toolbox },
  { askedBy }: CallRequest,
  tool: Tool,
  plan: Plan,
): boolean {
  const { tripped } = interlocks
  if (askedBy === 'workflow') return false

  if (tool.kind === 'set') {
    const safe = toolbox.safeValues
    return plan.moves.every(
      ({ parameter, to }) => tripped.includes(parameter) || safe[parameter] === to,
    )
  }
  const isOwnTool =
    tool.kind === undefined && tripped.map(instrumentOf).includes(instrumentOf(tool.name))
  return askedBy === 'operator' && isOwnTool
}
