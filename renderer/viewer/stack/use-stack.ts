import { useMemo } from 'react'
import type { FrameRecord, Run } from '../../../main/store/records.ts'
import { api } from '../../engine/api.ts'
import { useEngine } from '../../engine/state.ts'
import type { Table } from '../../engine/table.ts'
import { useFollowed } from '../../engine/use-followed.ts'
import { type Stack, stackOfRun, stackOfSeries } from './stack.ts'

export function hasAxes(run: Run | undefined): run is Run {
  return run?.presentation.frames?.axes !== undefined
}

/** The newest of a run's data, if it has axes. */
export function useLatestIndexed(run: Run | undefined) {
  const id = hasAxes(run) ? run.id : undefined

  return useFollowed<FrameRecord | null>(id, {
    load: (signal) => api.latestIndexed({ run: Number(id) }, { signal }),
    follow(latest, { frames }) {
      const newest = frames.findLast((frame) => frame.run === id && isData(frame))
      return newest && newest.id > (latest?.id ?? 0) ? newest : latest
    },
  })
}

/**
 * The stack that a frame is part of. That is a series, or else the data of the run `onScreen`, whose
 * newest is `indexed`, or of a run that it started.
 */
export function useStack(
  frame: FrameRecord | undefined,
  onScreen: Run | undefined,
  indexed: FrameRecord | undefined,
): Stack | undefined {
  const isIndexed = frame !== undefined && isData(frame)
  const isInSeries = isIndexed && 'frame' in frame.index
  const series = useSeriesAround(isInSeries ? frame : undefined)

  const isOwn = useEngine(({ rows }) => isIndexed && inherits(onScreen, frame.run, rows.runs))
  const taker = useEngine(({ rows }) =>
    isIndexed && !isOwn ? rows.runs.get(frame.run ?? 0) : undefined,
  )
  const ofTaker = useLatestIndexed(taker).value
  const [run, latest] = isOwn ? [onScreen, indexed] : [taker, ofTaker]

  return useMemo(() => {
    if (isInSeries) return series && stackOfSeries(...series)
    return run && latest ? stackOfRun(run, latest) : undefined
  }, [isInSeries, series, run, latest])
}

function isData({ role, index }: FrameRecord): boolean {
  return role === 'data' && Object.keys(index).length > 0
}

/** A branch begins with the frames of an earlier run of its workflow. */
function inherits(run: Run | undefined, taker: number | null, runs: Table<Run>): boolean {
  if (!hasAxes(run) || taker === null) return false
  return (
    taker === run.id || (run.branchedFrom !== null && taker < run.id && hasAxes(runs.get(taker)))
  )
}

type Ends = readonly [FrameRecord, FrameRecord]

function useSeriesAround(frame: FrameRecord | undefined): Ends | undefined {
  // Unless another instrument's frames come between, it is the same for all those of one series.
  const subject = frame && `${frame.run} ${frame.id - Number(frame.index.frame)}`

  return useFollowed<Ends>(subject, {
    load: (signal) => api.seriesAround({ id: Number(frame?.id) }, { signal }),
    follow(ends, { frames }) {
      const [first, known] = ends
      const last = frames.reduce((end, frame) => (isNext(frame, end) ? frame : end), known)
      return last === known ? ends : [first, last]
    },
  }).value
}

function isNext({ id, run, step, index }: FrameRecord, last: FrameRecord): boolean {
  const isAlike = run === last.run && step === last.step
  return isAlike && id > last.id && index.frame === Number(last.index.frame) + 1
}
