import type { Clock } from '../../common/clock.ts'
import { ContactLost, messageOf } from '../../common/errors.ts'
import { formatValue } from '../../common/frames/units.ts'
import type {
  Instrument,
  Operation,
  Parameter,
  Range,
  Reading,
  Value,
} from '../../instruments/contract.ts'
import { LastReading } from './last-reading.ts'
import { MINUTE_MS } from './tool.ts'

const READ_TIMEOUT_MS = 10_000
const SPAN_PER_TOLERANCE = 10_000

/** With neither a tolerance nor limits, a readback must match to this share of its value. */
const RELATIVE_TOLERANCE = 1e-6

/** A driver's parameter as the lab uses it: named in full, and with the lab file's limits. */
export interface LabParameter {
  /** `instrument.name` */
  readonly id: string
  readonly instrument: string
  readonly name: string
  readonly unit: string
  readonly limits: Range | undefined
  readonly tolerance: number
  readonly driver: Parameter
  /** Every `read` of it leaves its result here. */
  readonly last: LastReading
  /** What its reads, writes and settling are timed by. */
  readonly clock: Clock
}

interface Setting {
  readonly clock: Clock
  /** The lab file's limits. */
  readonly narrowed?: Range
  readonly last?: LastReading
}

export function labParameter(
  instrument: string,
  name: string,
  driver: Parameter,
  { clock, narrowed, last = new LastReading(clock) }: Setting,
): LabParameter {
  const named = { id: `${instrument}.${name}`, instrument, name, driver, last, clock }
  if (driver.kind === 'choice') return { ...named, unit: '', limits: undefined, tolerance: 0 }

  const [low, high] = driver.limits ?? narrowed ?? [0, 0]
  return {
    ...named,
    unit: driver.unit,
    limits: intersect(driver.limits, narrowed),
    tolerance: driver.tolerance ?? (high - low) / SPAN_PER_TOLERANCE,
  }
}

/** The instrument in the name of a parameter or a tool. */
export function instrumentOf(name: string): string {
  return name.replace(/\..*/s, '')
}

/** These instruments, and those that their calls go through. */
export function withReached(
  instruments: ReadonlyMap<string, Instrument>,
  names: readonly string[],
): string[] {
  const all = new Set(names)
  for (const name of all) {
    for (const other of instruments.get(name)?.reaches ?? []) all.add(other)
  }
  return [...all]
}

export function intersect(a: Range | undefined, b: Range | undefined): Range | undefined {
  return a && b ? [Math.max(a[0], b[0]), Math.min(a[1], b[1])] : (a ?? b)
}

export function isWritable(parameter: LabParameter): boolean {
  return parameter.driver.write !== undefined
}

/** Whether two values are the same, as far as the hardware can tell. */
export function agrees(parameter: LabParameter, a: Value, b: Value): boolean {
  if (typeof a === 'string' || typeof b === 'string') return a === b
  return Math.abs(a - b) <= (parameter.tolerance || Math.abs(b) * RELATIVE_TOLERANCE)
}

/** Rejects, and never throws, whatever a user's driver does. */
export function read(parameter: LabParameter): Promise<Reading> {
  return parameter.last.keep(askDriver(parameter))
}

async function askDriver({ id, driver, clock }: LabParameter): Promise<Reading> {
  const reading = await clock.deadline(Promise.resolve(driver.read()), READ_TIMEOUT_MS, id)
  if (reading?.quality) return reading
  throw new Error(`${id}: its driver's read() must give { value, at, quality }.`)
}

/** What a target becomes on its way to the hardware. */
export function asSent({ driver }: LabParameter, value: Value): Value {
  return (driver.kind === 'number' ? driver.asSent?.(Number(value)) : undefined) ?? value
}

/** The values that a move writes, in order: a backlash leg if it needs one, then its target. */
export function legsOf({ driver }: LabParameter, from: Value, to: Value): Value[] {
  const overshoot = driver.kind === 'number' ? driver.overshoot : undefined
  const isDownward = typeof from === 'number' && typeof to === 'number' && to < from
  return overshoot && isDownward ? [to - overshoot, to] : [to]
}

export function timeAllowedMs({ driver }: LabParameter, legs: readonly Value[]): number {
  return (driver.timeoutMs ?? MINUTE_MS) * legs.length + (driver.settleMs ?? 0)
}

/** Writes each leg, waits for the parameter to settle, and returns its confirmed readback. */
export async function drive(
  parameter: LabParameter,
  legs: readonly Value[],
  operation: Operation,
): Promise<Value> {
  let target: Value = Number.NaN

  for (target of legs) {
    operation.signal.throwIfAborted()
    await write(parameter, target, operation)
  }
  return confirm(parameter, target, operation.signal)
}

export async function write({ driver, last }: LabParameter, target: Value, operation: Operation) {
  last.writes++
  if (driver.kind === 'number') await driver.write?.(Number(target), operation)
  else await driver.write?.(String(target), operation)
}

/** Waits for a parameter to settle after a write, and returns its readback if that is on target. */
export async function confirm(parameter: LabParameter, target: Value, signal: AbortSignal) {
  const { settleMs } = parameter.driver
  if (settleMs) await parameter.clock.sleep(settleMs, { signal })

  const { id, unit } = parameter
  const { value, quality } = await read(parameter).catch((error: unknown) => {
    throw new ContactLost(`${id} was set, but can't be read back: ${messageOf(error)}`)
  })

  if (quality !== 'good') throw new ContactLost(`${id} was set, but its readback is ${quality}.`)
  if (agrees(parameter, value, target)) return value
  throw new Error(
    `${id}: was sent to ${formatValue(target, unit)}, but reads ${formatValue(value, unit)}.`,
  )
}
