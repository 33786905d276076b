/** Finds a run's data by its place along the run's axes, however many frames there are. */
import { permutationsOf } from '../../common/permutations.ts'
import { IN_SEGMENT, lineageOf } from './lineage.ts'
import type { FrameRecord } from './records.ts'
import type { Store } from './store.ts'

export type Index = FrameRecord['index']

/**
 * The frames that share some axes: those of a run and its ancestors. A run may take many series,
 * which each count from 0, so one of those also has the ids from `first` to `last`.
 */
export type FrameSet = { readonly run: number; readonly first?: number; readonly last?: number }

const AT_INDEX = `SELECT max(id) FROM frames INDEXED BY framesByIndex
  WHERE ${IN_SEGMENT} AND role = 'data' AND "index" = @index AND id BETWEEN @first AND @last`

const LATEST = `${IN_SEGMENT} AND +role = 'data' AND "index" != '{}' ORDER BY step DESC, id DESC`

const SERIES_START = `run = @run AND role = @role AND "index" = '{"frame":0}'`

/** Null where there is none. Of a plane that was taken again, it is the later. */
export function framesAt(store: Store, set: FrameSet, indices: readonly Index[]) {
  const { first = 0, last = Number.MAX_SAFE_INTEGER } = set
  const lineage = lineageOf(store, set.run)
  const select = store.sql<number | null>(AT_INDEX).pluck()

  return indices.map((wanted) => {
    const ids = textsOf(wanted).flatMap((index) =>
      lineage.map(
        (segment) => store.read(() => select.get({ ...segment, index, first, last })) ?? 0,
      ),
    )
    return Math.max(...ids) || null
  })
}

/** An index is stored as JSON, with its keys in whatever order its workflow gave them. */
function textsOf(index: Index): string[] {
  return permutationsOf(Object.entries(index)).map((keys) =>
    JSON.stringify(Object.fromEntries(keys)),
  )
}

/** The newest of a run's data that has an index. */
export function latestIndexed(store: Store, run: number): FrameRecord | null {
  const latest = lineageOf(store, run).map((segment) => store.frames.first(LATEST, segment))
  return latest.findLast(Boolean) ?? null
}

/** The first and the newest frame of the series that this one is part of. */
export function seriesAround(store: Store, id: number): readonly [FrameRecord, FrameRecord] {
  const frame = store.frames.get(id)
  const first = store.frames.first(`${SERIES_START} AND id <= @id ORDER BY id DESC`, frame)
  const next = store.frames.first(`${SERIES_START} AND id > @id ORDER BY id`, frame)

  const last = store.frames.first(
    `run = ? AND step = ? AND id < ? AND "index" ->> 'frame' IS NOT NULL ORDER BY id DESC`,
    frame.run,
    frame.step,
    next?.id ?? Number.MAX_SAFE_INTEGER,
  )
  return [first ?? frame, last ?? frame]
}
