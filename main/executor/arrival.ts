/** Writes a parameter, and decides whether it has arrived: one rule for every driver. */
import { ContactLost, messageOf } from '../../common/errors.ts'
import { clamp } from '../../common/numbers.ts'
import type { Operation, Reading, Value } from '../../instruments/contract.ts'
import {
  agrees,
  distance,
  formatReading,
  isScaleKnown,
  type LabParameter,
  nearestTurn,
  read,
  roundingOf,
  toleranceAt,
} from './lab-parameter.ts'
import { Settling } from './settling.ts'
import { MINUTE_MS } from './tool.ts'

const POLL_MS = 50

/** How long a readback is watched, to clear up a doubt. */
const REST = { leastMs: 100, mostMs: 5000 }

/** The share of its step that a move may miss by. The wider the limits, the less they tell. */
const SHORTFALL = [
  { belowTolerance: 0.1, share: 0.4 },
  { belowTolerance: 1, share: 0.1 },
  { belowTolerance: Infinity, share: 0.01 },
]

/** Where no limits give a scale, this share of the step is the tolerance. */
const PER_STEP = 0.001

/** Before its first move, a readback may be this far beside a round target that it is already at. */
const USUAL_OFFSET = 0.01

export function timeAllowedMs({ driver }: LabParameter, legs: readonly Value[]): number {
  return (driver.timeoutMs ?? MINUTE_MS) * legs.length + (driver.settleMs ?? 0)
}

/** Writes each leg, and returns the readback once that has settled on the last. */
export async function drive(
  parameter: LabParameter,
  legs: readonly Value[],
  operation: Operation,
): Promise<Value> {
  let settling: Settling | undefined

  for (const target of legs) {
    operation.signal.throwIfAborted()
    settling = await write(parameter, target, operation)
  }
  if (!settling) throw new Error(`${parameter.id} was given no target.`)
  return confirm(settling, operation)
}

/** Resolves when motion has ended or, if the readback follows a setpoint, when it first gets there. */
export async function write(
  parameter: LabParameter,
  target: Value,
  operation: Operation,
  tolerance = typeof target === 'number' ? toleranceOfMove(parameter, target) : 0,
): Promise<Settling> {
  const { driver, last } = parameter
  const from = last.value
  last.writes++
  if (typeof target === 'number') last.goal = { target, tolerance }

  if (driver.kind === 'number') await driver.write?.(Number(target), operation)
  else await driver.write?.(String(target), operation)

  const settling = new Settling(parameter, target, tolerance)
  if (driver.follows) await follow(settling, from, operation)
  return settling
}

/** Returns the readback once it has stayed on target. Throws if it comes to rest elsewhere. */
export async function confirm(settling: Settling, operation: Operation): Promise<Value> {
  const { parameter, target } = settling
  const { id, driver, clock } = parameter
  const until = clock.elapsed() + timeAllowedMs(parameter, [target])

  for (;;) {
    const reading = await look(settling)
    if (settling.hasSettled) return arrivedAt(settling, reading.value)

    if (!driver.follows && settling.hasStalled) {
      if (reading.quality !== 'good') throw unseen(parameter, reading)
      const [sent, reads] = [target, reading.value].map((each) => formatReading(parameter, each))
      throw new Error(`${id}: was sent to ${sent}, but reads ${reads}.`)
    }
    if (clock.elapsed() > until) throw new ContactLost(`${id} was set, but does not settle.`)
    await pause(settling, operation)
  }
}

function arrivedAt({ parameter, target }: Settling, value: Value): Value {
  const { last } = parameter
  const miss = distance(parameter, Number(value), Number(target))
  if (miss > last.worstMiss) last.worstMiss = miss
  return value
}

/** After a write whose end is unknown: the readback, if it is soon at rest on target. */
export async function restsAt(parameter: LabParameter, target: Value): Promise<Value | undefined> {
  const { clock, driver } = parameter
  const { goal } = parameter.last
  const isLastGoal = goal && agrees(parameter, goal.target, target)
  const tolerance = isLastGoal ? goal.tolerance : toleranceAt(parameter, Number(target))
  const settling = new Settling(parameter, target, tolerance)
  const began = clock.elapsed()

  while (clock.elapsed() - began < REST.mostMs + (driver.settleMs ?? 0)) {
    const reading = await look(settling).catch(() => undefined)
    if (reading?.quality !== 'good') return undefined

    const isLongEnough = clock.elapsed() - began >= REST.leastMs
    if (isLongEnough && settling.hasSettled) return reading.value
    if (isLongEnough && settling.hasStalled) return undefined
    await clock.sleep(POLL_MS)
  }
  return undefined
}

async function follow(settling: Settling, from: Value | undefined, operation: Operation) {
  const { parameter, target } = settling

  for (;;) {
    const { value } = await look(settling)
    if (settling.isOnTarget) return

    const left = (at: Value | undefined) => distance(parameter, Number(at), Number(target))
    const fraction = 1 - left(value) / left(from)
    if (Number.isFinite(fraction)) operation.progress(clamp(fraction, 0, 1))
    await pause(settling, operation)
  }
}

async function look(settling: Settling): Promise<Reading> {
  const { parameter } = settling
  const reading = await read(parameter).catch((error: unknown) => {
    throw new ContactLost(`${parameter.id} was set, but can't be read back: ${messageOf(error)}`)
  })
  settling.note(reading)
  if (settling.isBlind) throw unseen(parameter, reading)
  return reading
}

function unseen({ id }: LabParameter, { quality }: Reading): ContactLost {
  return new ContactLost(`${id} was set, but its readback is ${quality}.`)
}

/** Stop can't take back a setpoint, so the hardware may well go on. */
async function pause({ parameter }: Settling, { signal }: Operation): Promise<void> {
  const { id, driver, clock } = parameter
  await clock.sleep(POLL_MS, { signal }).catch((reason: unknown) => {
    if (driver.follows?.canStop !== false) throw reason
    throw new ContactLost(`${id} was written, and has no stop, so it may still be acting.`)
  })
}

/** Whether, by the last reading, a move to `target` would have nothing to do. */
export function isAlreadyAt(parameter: LabParameter, target: number): boolean {
  return (
    distance(parameter, Number(parameter.last.value), target) <= toleranceOfMove(parameter, target)
  )
}

/** A tolerance that nobody stated may be wider than the step, which must then not pass for made. */
function toleranceOfMove(parameter: LabParameter, target: number): number {
  const { driver, last } = parameter
  const { goal, value } = last
  const usual = toleranceAt(parameter, target)
  if (driver.kind !== 'number' || driver.tolerance || typeof value !== 'number') return usual

  const step = distance(parameter, value, target)
  if (goal?.target === target && step <= goal.tolerance) return goal.tolerance
  if (!isScaleKnown(parameter) && step * PER_STEP > usual) return step * PER_STEP

  const offset = !goal && decimalsOf(target) < decimalsOf(value) ? USUAL_OFFSET : 0
  const lastDigit = driver.resolution ? driver.resolution / 2 : offset
  const finest = Math.max(lastDigit, 2 * last.worstMiss) + roundingOf(target)
  const { share = 0 } = SHORTFALL.find(({ belowTolerance }) => usual < belowTolerance) ?? {}
  return Math.min(usual, Math.max(step * share, finest))
}

function decimalsOf(value: number): number {
  const [digits = '', exponent = 0] = value.toExponential().split('e')
  return value === 0 ? -Infinity : (digits.split('.')[1]?.length ?? 0) - Number(exponent)
}

/** What may be written to reach `to`: the short way round, and then the long one. */
export function waysRound(parameter: LabParameter, start: number, to: number): number[] {
  const short = nearestTurn(parameter, to, start)
  const turn = parameter.driver.kind === 'number' ? (parameter.driver.wraps ?? 0) : 0
  return [short, nearestTurn(parameter, to, short - Math.sign(short - start) * turn)]
}

/** A readback may wrap where its setpoint doesn't. This puts it on the last target's turn. */
export function unwrapped(parameter: LabParameter, readback: number): number {
  const { goal } = parameter.last
  const isStillThere = goal && agrees(parameter, readback, goal.target)
  return isStillThere ? nearestTurn(parameter, readback, goal.target) : readback
}
