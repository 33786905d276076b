/** How far the sample has moved, over time. */

import type { Point } from '../../common/frames/frame.ts'
import { isJsonObject } from '../../common/json.ts'
import { symbolOf } from '../../common/presentation.ts'
import type { Run } from '../../main/store/records.ts'
import type { Series } from './series.ts'

/** `at` is in milliseconds since 1970. An offset that could not be measured is NaN. */
export type Offset = Point & { readonly at: number }

export type Drift = { readonly name: string; readonly unit: string; readonly offsets: Offset[] }

type Found = Point & { readonly drift: Point }

/** Of each site of a survey that tracks. */
export function driftOfSites(points: Series): Drift[] {
  const all = Array.from({ length: points.length }, (_, index) => index)
  const tracked = all.filter((index) => points.recordedAt(index, 'drift x') !== undefined)
  const unit = points.at(0)?.position[0]?.unit ?? ''

  const offsetAt = (index: number) => ({
    at: points.timeAt(index),
    x: points.valueAt(index, 'drift x'),
    y: points.valueAt(index, 'drift y'),
  })
  const bySite = Map.groupBy(tracked, (index) => points.recordedAt(index, 'site'))
  return [...bySite].map(([site, visits]) => {
    return { name: `site ${site}`, unit, offsets: visits.map(offsetAt) }
  })
}

/**
 * Of all the tracks of one reference: that of `run`, or of the last track that it started. Each
 * may have begun somewhere else, so all count from where the first began.
 */
export function driftOfTracks(run: Run, runs: readonly Run[]): Drift[] {
  const tracks = runs.filter(isTrack)
  const own = tracks.findLast(({ id, parent }) => id === run.id || parent === run.id)
  if (!own) return []

  const alike = tracks.filter(
    (track) => track.status === 'completed' && subjectOf(track) === subjectOf(own),
  )
  const first = alike.map(foundBy).find(Boolean)
  if (!first) return []

  const home = { x: first.x - first.drift.x, y: first.y - first.drift.y }
  const offsets = alike.map((track) => {
    const { x = Number.NaN, y = Number.NaN } = foundBy(track) ?? {}
    return { at: track.updatedAt, x: x - home.x, y: y - home.y }
  })
  const unit = symbolOf(own.presentation.units?.drift ?? '')
  return [{ name: 'reference', unit, offsets }]
}

export function isTrack(run: Run): boolean {
  return subjectOf(run) !== undefined
}

function subjectOf({ presentation: { drift } }: Run): string | undefined {
  return drift?.kind === 'result' ? drift.subject : undefined
}

function foundBy({ result }: Run): Found | undefined {
  return isJsonObject(result) && result.found ? (result as Found) : undefined
}
