import { formatValue } from '../../common/frames/units.ts'
import type { Operation } from '../contract.ts'
import { beforeSending } from './channel-access/pv.ts'
import { type MotorRecord, type MotorState, softLimitsOf, stateOf } from './motor-record.ts'
import { formatLimits } from './scale.ts'

export interface Move {
  readonly id: string
  readonly motor: MotorRecord
  readonly target: number
  readonly unit: string
  readonly tolerance: number | undefined
  readonly wraps: number | undefined
}

const POLL_MS = 100

/** How long a motor that is still moving, as just after Stop, has to come to rest. */
const REST_MS = 5000

/** The motor record completes a put when the move ends. Some imitations do before it begins. */
const START_MS = 2000

/** Writes VAL once, and resolves with the motor at rest at its target. */
export async function moveMotor(move: Move, operation: Operation): Promise<void> {
  const { id, motor, target } = move
  const { signal } = operation

  const start = await beforeSending(async () => {
    const state = await comeToRest(motor, signal)
    const obstacle = obstacleTo(move, state)
    if (obstacle) throw new Error(`${id}: ${obstacle}.`)
    return state.position
  })

  const progress = setInterval(() => {
    const fraction = ((motor.readback.last?.value ?? start) - start) / (target - start)
    if (fraction >= 0 && fraction <= 1) operation.progress(fraction)
  }, POLL_MS)

  try {
    await motor.setpoint.put(target, signal)
    const end = await finish(move, AbortSignal.any([signal, motor.setpoint.lost]))
    const failure = failureOf(move, end)
    if (failure) throw new Error(`${id}: ${failure}, at ${formatValue(end.position, move.unit)}.`)
  } finally {
    clearInterval(progress)
  }
}

async function comeToRest(motor: MotorRecord, signal: AbortSignal): Promise<MotorState> {
  const deadline = performance.now() + REST_MS

  for (;;) {
    const state = await stateOf(motor)
    if (state.isDone || state.hold || performance.now() > deadline) return state
    await motor.done.changed(POLL_MS, signal)
  }
}

async function finish(move: Move, signal: AbortSignal) {
  const { motor } = move
  const startBy = performance.now() + START_MS
  let hasStarted = false

  for (;;) {
    const state = await stateOf(motor)
    hasStarted ||= !state.isDone || performance.now() > startBy
    if (state.isDone && (hasStarted || isAt(state, move))) return state
    await motor.done.changed(POLL_MS, signal)
  }
}

function obstacleTo({ motor, target, unit }: Move, state: MotorState): string | undefined {
  const { name } = motor
  const limits = softLimitsOf(motor)
  const side = target > state.position ? 'high' : 'low'

  if (state.isCalibrating) return `${name}.SET is on, so a write would redefine its position`
  if (state.hold) return `${name}.SPMG is at ${state.hold}`
  if (!state.isDone) return `${name} is already moving`
  if (state.isOnSwitch[side] && target !== state.position) {
    return `${name} is on its ${side} limit switch, and can only move away`
  }
  if (limits && (target < limits[0] || target > limits[1])) {
    return `${formatValue(target, unit)} is outside the soft limits ${formatLimits(limits)}`
  }
  return undefined
}

/** Says why the record ended away from its target. With no tolerance, only the lab can tell that. */
function failureOf(move: Move, end: MotorState): string | undefined {
  const { motor, target, unit, tolerance } = move
  const { name } = motor

  if (end.faults.length > 0) return `${name} reports ${end.faults.join(' and ')}`
  if (isAt(end, move)) return undefined
  if (end.isOnSwitch.high) return `${name} hit its high limit switch`
  if (end.isOnSwitch.low) return `${name} hit its low limit switch`
  if (end.isViolation) return `${name} refused a move that would pass a soft limit (LVIO)`
  if (tolerance === undefined) return undefined
  return `${name} came to rest away from its target of ${formatValue(target, unit)}`
}

function isAt(
  { position }: MotorState,
  { target, tolerance = 0, wraps = Infinity }: Move,
): boolean {
  const miss = Math.abs(position - target) % wraps
  return Math.min(miss, wraps - miss) <= tolerance
}
