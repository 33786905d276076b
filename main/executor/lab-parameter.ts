import type { Clock } from '../../common/clock.ts'
import { formatValue, withoutNoise } from '../../common/frames/units.ts'
import type {
  Instrument,
  NumberParameter,
  Parameter,
  Range,
  Reading,
  TextParameter,
  Value,
} from '../../instruments/contract.ts'
import { markedIfOverload } from '../../instruments/reading.ts'
import { LastReading } from './last-reading.ts'

const READ_TIMEOUT_MS = 10_000
const SPAN_PER_TOLERANCE = 10_000

/** Limits as wide as this were put there to be out of the way, and tell nothing of precision. */
const WIDEST_SPAN = 100_000

const RELATIVE_TOLERANCE = 1e-6

/** A driver's parameter as the lab uses it: named in full, and with the lab file's limits. */
export interface LabParameter {
  /** `instrument.name` */
  readonly id: string
  readonly instrument: string
  readonly name: string
  readonly unit: string
  readonly limits: Range | undefined
  /** 0 if nothing tells it. */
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
  if (driver.kind !== 'number') return { ...named, unit: '', limits: undefined, tolerance: 0 }

  return {
    ...named,
    unit: driver.unit,
    limits: intersect(driver.limits, narrowed),
    tolerance: driver.tolerance ?? usualTolerance(driver, narrowed),
  }
}

function usualTolerance({ limits, resolution = 0 }: NumberParameter, narrowed?: Range): number {
  const spans = [limits, narrowed].flatMap((range) => (range ? range[1] - range[0] : []))
  const span = spans.find((each) => each < WIDEST_SPAN) ?? 0
  return Math.max(span / SPAN_PER_TOLERANCE, resolution)
}

/** Whether its tolerance is stated or comes from its limits, rather than from its last digit alone. */
export function isScaleKnown({ driver, tolerance }: LabParameter): boolean {
  return driver.kind !== 'number' || !!driver.tolerance || tolerance > (driver.resolution ?? 0)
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

/** For a sentence. A text is in quotes, so that "007" is not taken for a number. */
export function formatReading({ driver, unit }: LabParameter, value: Value): string {
  return driver.kind === 'text' ? JSON.stringify(value) : formatValue(value, unit)
}

export function whyTooLong({ maxBytes }: TextParameter, text: string): string | undefined {
  const { length } = new TextEncoder().encode(text)
  if (maxBytes === undefined || length <= maxBytes) return undefined
  return `holds at most ${maxBytes} bytes, and this text has ${length}`
}

/** Not every reading can be set again: a group may match no preset, or have no readback. */
export function isTarget({ driver }: LabParameter, value: Value): boolean {
  if (driver.kind === 'choice') return driver.choices.includes(String(value))
  if (driver.kind === 'text') return !driver.noReadback || value !== 'unknown'
  return typeof value === 'number'
}

/** Whether it may be read for a display or a record, with nobody having asked for it. */
export function isReadInPassing({ driver }: LabParameter): boolean {
  return !driver.measuresWhenRead
}

/** Whether two values are the same, as far as the hardware can tell. */
export function agrees(parameter: LabParameter, a: Value, b: Value): boolean {
  if (typeof a === 'string' || typeof b === 'string') return a === b
  return distance(parameter, a, b) <= toleranceAt(parameter, b)
}

export function toleranceAt({ tolerance }: LabParameter, value: number): number {
  return tolerance || roundingOf(value)
}

/** What a value may lose on its way through an instrument, as in a float32. */
export function roundingOf(value: number): number {
  return Math.abs(value) * RELATIVE_TOLERANCE
}

/** The short way round, on an axis that wraps. */
export function distance(parameter: LabParameter, a: number, b: number): number {
  return Math.abs(nearestTurn(parameter, a, b) - b)
}

/** On an axis that wraps, the same place as `value`, on whichever turn is nearest to `near`. */
export function nearestTurn({ driver }: LabParameter, value: number, near: number): number {
  const turn = driver.kind === 'number' ? driver.wraps : undefined
  const turns = turn ? Math.round((near - value) / turn) : 0
  return turn && turns ? withoutNoise(value + turns * turn, turn + Math.abs(near)) : value
}

/** Rejects, and never throws, whatever a user's driver does. */
export function read(parameter: LabParameter): Promise<Reading> {
  return parameter.last.keep(askDriver(parameter))
}

async function askDriver({ id, driver, clock }: LabParameter): Promise<Reading> {
  const reading = await clock.deadline(Promise.resolve(driver.read()), READ_TIMEOUT_MS, id)
  if (reading?.quality) return markedIfOverload(reading)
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
