/** Which exposures a run sets out to take. One that is planned and has no frame is missing. */
import type { FrameAxes } from '../presentation-schema.ts'

type Index = Readonly<Record<string, number>>

/** An axis that `index` leaves out may be anywhere. */
export function isPlanned({ channels }: Pick<FrameAxes, 'channels'>, index: Index): boolean {
  const { round = 0, channel, plane } = index
  const cadence = channel === undefined ? undefined : channels?.[channel]
  if (!cadence) return true

  const { everyNth, onlyPlane = plane } = cadence
  return round % everyNth === 0 && onlyPlane === (plane ?? onlyPlane)
}
