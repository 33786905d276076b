/** Tells a readback that wanders by itself from a parameter that somebody has changed. */
import { isLengthUnit } from '../../../common/frames/units.ts'
import { distance, type LabParameter } from '../../executor/lab-parameter.ts'
import { snapshotOf } from '../../executor/snapshot.ts'
import type { Difference } from '../../store/records.ts'

/** Angles, times and photon energies. Like a length, each bears on whatever is measured. */
const TELLING_UNIT = /^(deg|degrees?|°|[muµ]?rad|[muµ]?s|k?eV)$/

/** The share of its value, or of half its range, by which a parameter that isn't used may drift. */
const DRIFT = 0.01

/** A change is noise if it is within so many times the spread of a few readings. */
const SPREADS = 4

const AT_REST = { readings: 10, intervalMs: 20, sameInARow: 3 }
/** Long enough for a sensor that updates once a second. */
const OF_A_SENSOR = { readings: 12, intervalMs: 100, sameInARow: 12 }

interface Circumstances {
  /** The run sets it. */
  readonly isUsed: boolean
  /** The lab is known not to have written it since the run last looked. */
  readonly isUntouched: boolean
}

export async function isNoise(
  parameter: LabParameter,
  { was, now }: Difference,
  { isUsed, isUntouched }: Circumstances,
): Promise<boolean> {
  if (typeof was !== 'number' || typeof now !== 'number') return false

  // Two readings may each be a tolerance off, on either side.
  const change = distance(parameter, now, was)
  if (change <= 2 * parameter.tolerance) return true

  const { unit, limits: [low, high] = [0, 0] } = parameter
  const mayDrift = isUntouched && !isUsed && !isLengthUnit(unit) && !TELLING_UNIT.test(unit)
  if (mayDrift) {
    if (change <= DRIFT * Math.max(Math.abs(was), (high - low) / 2)) return true
    return new Set(await readings(parameter, now, OF_A_SENSOR, 2)).size > 1
  }

  // A stage that is being moved changes too, but only one way.
  const values = await readings(parameter, now, AT_REST)
  const steps = values.slice(1).map((value, index) => Math.sign(value - (values[index] ?? value)))
  const spread = Math.max(...values) - Math.min(...values)
  return steps.includes(1) && steps.includes(-1) && change <= SPREADS * spread
}

/** Ends early once they have all been the same for long enough, or `distinct` have differed. */
async function readings(
  parameter: LabParameter,
  first: number,
  { readings: most, intervalMs, sameInARow }: typeof AT_REST,
  distinct = Infinity,
): Promise<number[]> {
  const values = [first]

  while (values.length < most) {
    const { size } = new Set(values)
    if (size >= distinct || (size === 1 && values.length >= sameInARow)) break

    await parameter.clock.sleep(intervalMs)
    const { [parameter.id]: value } = await snapshotOf([parameter])
    if (typeof value !== 'number') break
    values.push(value)
  }
  return values
}
