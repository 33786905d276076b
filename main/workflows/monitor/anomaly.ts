/** Judging a monitor's readings, one by one and as excursions. */
import { z } from 'zod'
import { formatValue } from '../../../common/frames/units.ts'
import type { Measured } from '../measure.ts'
import type { MonitorInput } from './monitor-input.ts'

export const Excursion = z.object({
  /** What began the present excursion. Null while all is well. */
  anomaly: z.string().nullable(),
  /** How many readings in a row have said otherwise. */
  contrary: z.int(),
})

export type Excursion = z.infer<typeof Excursion>

/** A sentence if the reading is missing, untrustworthy or beyond a threshold. */
export function faultOf(reading: Measured, { min, max, equals }: MonitorInput): string | null {
  const { name, unit, value, flaw } = reading
  if (flaw || value === null) return `${name} gave no good reading. ${flaw ?? ''}`.trim()

  const read = `${name} read ${formatValue(value, unit)}`
  if (equals !== undefined && value !== equals) return `${read}, not ${equals}.`
  if (min !== undefined && !(Number(value) >= min)) {
    return `${read}, below ${formatValue(min, unit)}.`
  }
  if (max !== undefined && !(Number(value) <= max)) {
    return `${read}, above ${formatValue(max, unit)}.`
  }
  return null
}

/** It takes several readings to end an excursion, so that noise at a threshold makes only one. */
export function follow(excursion: Excursion, fault: string | null, input: MonitorInput): Excursion {
  const { anomaly } = excursion
  if ((fault === null) === (anomaly === null)) return { anomaly, contrary: 0 }

  const contrary = excursion.contrary + 1
  const needed = anomaly === null ? input.tripAfter : input.clearAfter
  return contrary < needed ? { anomaly, contrary } : { anomaly: fault, contrary: 0 }
}
