import { clamp } from '../../common/numbers.ts'
import type { AxisState } from './state.ts'

export const AXES = ['x', 'y', 'z'] as const
export type Axis = (typeof AXES)[number]

/** A move takes `travelMs`, and as long again for each 100 um, up to four times in all. */
export function travelTimeMs(distance: number, travelMs: number): number {
  return travelMs * Math.min(1 + distance / 100, 4)
}

/** The motor's position when `fraction` of the move's time has passed. */
export function partWay(from: number, to: number, fraction: number): number {
  return fraction >= 1 ? to : from + (to - from) * fraction
}

/** Upward, the motor pushes the carriage exactly. Downward, it first crosses the play. */
export function driveTo(axis: AxisState, motor: number, backlash: number): AxisState {
  return { motor, carriage: clamp(axis.carriage, motor, motor + backlash) }
}
