/** The recent readbacks of every number, so that a strip chart opens with a past. */
import type { Readbacks } from '../../main/tasks/live-events.ts'
import type { PlotPoint } from './plot-table.ts'

/** x is in seconds since 1970. */
export type ReadbackHistory = Map<string, PlotPoint[]>

export const SPANS = { '1 min': 60, '10 min': 600, '1 h': 3600 }

/** Readbacks come several times a second, so a silence this long is a lost connection. */
const LONGEST_SILENCE = 10

/** A reading that failed, is stale, is overloaded or is missing leaves a gap. */
export function remember(
  history: ReadbackHistory,
  readbacks: Readbacks,
  { now, charted }: { now: number; charted: readonly string[] },
): void {
  for (const [parameter, reading] of Object.entries(readbacks)) {
    const isMeasured = 'value' in reading && !['stale', 'overload'].includes(reading.quality)
    const value = isMeasured ? reading.value : null
    if (typeof value === 'string') continue

    const points = history.get(parameter) ?? []
    if (now - (points.at(-1)?.x ?? now) > LONGEST_SILENCE) points.push({ x: now, y: null })
    points.push({ x: now, y: Number.isFinite(value) ? value : null })

    const oldest = now - SPANS[charted.includes(parameter) ? '1 h' : '10 min']
    const expired = points.findIndex(({ x }) => x >= oldest)
    points.splice(0, expired)
    history.set(parameter, points)
  }
}
