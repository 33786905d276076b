/** A saved position, held against the lab as it is now. */

import { InputError } from '../../common/errors.ts'
import { convertLength, isLengthUnit, withoutNoise } from '../../common/frames/units.ts'
import { lookUp } from '../../common/nearest-name.ts'
import type { Value } from '../../instruments/contract.ts'
import type { Coordinate, NamedPosition, NamedPositions } from '../store/named-positions.ts'
import type { Values } from '../store/records.ts'
import type { LabImager } from './lab-imager.ts'
import { isWritable, type LabParameter, read, whyTooLong } from './lab-parameter.ts'
import { checkLimit } from './limits.ts'

export interface PositionLab {
  readonly positions: NamedPositions
  readonly parameters: readonly LabParameter[]
  readonly imagers: readonly LabImager[]
  parameter(id: string): LabParameter
  whyOffline(name: string): string | undefined
}

export type ListedPosition = {
  readonly name: string
  /** In each parameter's present unit. One that the lab can no longer make sense of is left out. */
  readonly values: Values
  readonly units: Readonly<Record<string, string>>
  /** Why it can't be gone to. */
  readonly problem: string | null
  readonly savedAt: string
}

export function listPositions(lab: PositionLab): ListedPosition[] {
  return lab.positions.all().map((position) => asListed(lab, position))
}

/** The saved name that differs from this one in letter case at most. */
export function namesake({ positions }: PositionLab, name: string): string | undefined {
  return positions.all().find((each) => each.name.toLowerCase() === name.toLowerCase())?.name
}

export function findPosition(lab: PositionLab, name: string): NamedPosition {
  return lookUp('position', namesake(lab, name) ?? name, lab.positions.all(), (each) => each.name)
}

/** Throws InputError unless there is such a position, and it can be gone to. */
export function valuesOfPosition(lab: PositionLab, given: string) {
  const { name, values, problem } = asListed(lab, findPosition(lab, given))
  if (problem) throw new InputError(`The position "${name}" can't be gone to. ${problem}`)
  return { name, values }
}

export async function goodReading(lab: PositionLab, parameter: LabParameter): Promise<Value> {
  const offline = lab.whyOffline(parameter.id)
  if (offline) throw new InputError(offline)

  const { value, quality } = await read(parameter)
  if (quality === 'good') return value
  throw new InputError(`${parameter.id}: its reading is ${quality}, so it marks no place.`)
}

/** Throws InputError unless the parameter could be set to this value. */
export function checkSettable(parameter: LabParameter, value: Value): void {
  const { id, driver } = parameter
  if (!isWritable(parameter)) throw new InputError(`${id} is read-only.`)

  if (driver.kind === 'choice') {
    if (typeof value === 'string' && driver.choices.includes(value)) return
    throw new InputError(`${id} has no choice "${value}". It has ${driver.choices.join(', ')}.`)
  }
  if (driver.kind === 'text') {
    if (typeof value !== 'string')
      throw new InputError(`${id} is a text, so put ${value} in quotes.`)
    const problem = whyTooLong(driver, value)
    if (problem) throw new InputError(`${id} ${problem}.`)
    return
  }
  if (typeof value !== 'number') throw new InputError(`${id} takes a number, not "${value}".`)
  checkLimit(parameter, value)
}

function asListed(lab: PositionLab, { name, coordinates, at }: NamedPosition): ListedPosition {
  const values: Record<string, Value> = {}
  const units: Record<string, string> = {}
  const problems = new Set<string>()

  for (const coordinate of coordinates) {
    try {
      const parameter = presentParameter(lab, coordinate.parameter)
      const value = inPresentUnit(coordinate, parameter)
      values[parameter.id] = value
      units[parameter.id] = parameter.unit
      checkSettable(parameter, value)
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      problems.add(error.message)
    }
  }

  const problem = [...problems].join(' ') || null
  return { name, values, units, problem, savedAt: new Date(at).toISOString() }
}

function presentParameter(lab: PositionLab, id: string): LabParameter {
  const parameter = lab.parameters.find((each) => each.id === id)
  if (parameter) return parameter
  throw new InputError(lab.whyOffline(id) ?? `The lab no longer has ${id}.`)
}

function inPresentUnit({ value, unit }: Coordinate, now: LabParameter): Value {
  if (unit === now.unit) return value

  if (typeof value === 'number' && isLengthUnit(unit) && isLengthUnit(now.unit)) {
    const converted = convertLength(value, unit, now.unit)
    return withoutNoise(converted, Math.abs(converted))
  }
  const [then, present] = [unit || 'no unit', now.unit || 'no unit']
  throw new InputError(`${now.id} was saved in ${then}, and is now in ${present}.`)
}
