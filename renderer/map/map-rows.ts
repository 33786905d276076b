/** What a map holds of a run: all of a short one, and of a long one what can still be seen. */

import { pixelSizeOf } from '../../common/frames/geometry.ts'
import { HITS } from '../../common/presentation.ts'
import type { FrameRecord, Measurement } from '../../main/store/records.ts'
import { type Batch, type Mirror, merge } from '../engine/mirror.ts'

/** Of each kind. */
const LATEST = 5000

/** Frames that lie this close, in pixels, cover one another. */
const SAME_PLACE = 4

export function withMapRows(held: Mirror, { seq, frames, measurements }: Batch): Mirror {
  // A series's first frame stands for the rest, which lie in the same place.
  const firsts = frames?.filter(({ index }) => !index.frame)
  const rows = merge(held, [{ seq, frames: firsts, measurements }])
  if (rows === held) return held

  return {
    ...rows,
    frames: rows.frames.pruned(LATEST, uncovered),
    measurements: rows.measurements.pruned(LATEST, (all) => {
      return all.filter((row, at) => at >= all.length - LATEST || isMarked(row))
    }),
  }
}

function isMarked({ series, mark }: Measurement): boolean {
  return series === HITS || mark !== null
}

/** Of the frames of one place, as in a time lapse, only the last can be seen. */
function uncovered<Frame extends FrameRecord>(frames: readonly Frame[]): Frame[] {
  return [...new Map(frames.map((frame) => [placeOf(frame), frame])).values()]
}

function placeOf({ source, width, height, channels, geometry }: FrameRecord): string {
  if (!geometry) return source

  const { origin, perColumn, perRow } = geometry
  const pixel = pixelSizeOf(geometry)
  const cell = [origin.x / pixel.x, origin.y / pixel.y].map((at) => Math.round(at / SAME_PLACE))
  return JSON.stringify([source, width, height, channels, perColumn, perRow, cell])
}
