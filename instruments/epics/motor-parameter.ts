import type { NumberParameter, Operation, Reading } from '../contract.ts'
import type { Client } from './channel-access/client.ts'
import { moveMotor } from './motor-move.ts'
import { faultsIn, motorRecord, softLimitsOf, toleranceOf } from './motor-record.ts'
import type { ParameterOptions } from './options.ts'
import type { Part } from './part.ts'
import { readPv } from './reading.ts'
import { limitsOf, unitOf } from './scale.ts'

const MOVE_TIMEOUT_MS = 600_000

/** A motor record's position, in user coordinates. The record takes out backlash itself. */
export function motorParameter(
  client: Client,
  id: string,
  name: string,
  options: ParameterOptions,
): Part<NumberParameter> {
  const motor = motorRecord(client, name)
  const unit = () => unitOf(id, options.unit, [motor.setpoint])
  const limits = () => limitsOf(id, options.limits, softLimitsOf(motor))
  const tolerance = () => options.tolerance ?? toleranceOf(motor)

  async function read(): Promise<Reading> {
    const [reading, status] = await Promise.all([readPv(motor.readback), readPv(motor.status)])
    const isUnknown = faultsIn(status.value).some(({ hidesPosition }) => hidesPosition)
    return isUnknown ? { ...reading, quality: 'stale' } : reading
  }

  function write(target: number, operation: Operation): Promise<void> {
    const precision = { tolerance: tolerance(), wraps: options.wraps }
    return moveMotor({ id, motor, target, unit: unit(), ...precision }, operation)
  }

  function describe(): NumberParameter | undefined {
    if (!options.unit && !motor.setpoint.last) return undefined

    return {
      kind: 'number',
      description: options.description ?? `The motor ${name}`,
      unit: unit(),
      tolerance: tolerance(),
      wraps: options.wraps,
      settleMs: options.settleMs,
      timeoutMs: options.timeoutMs ?? MOVE_TIMEOUT_MS,
      read,
      ...(options.readOnly ? {} : { limits: limits(), write }),
    }
  }

  return { describe, stop: options.readOnly ? undefined : () => motor.stop.post(1) }
}
