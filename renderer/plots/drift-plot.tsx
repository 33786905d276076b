import { useMemo } from 'react'
import type { Run } from '../../main/store/records.ts'
import { where } from '../engine/mirror.ts'
import { useEngine } from '../engine/state.ts'
import { axisTitle } from '../ui/wording.ts'
import { type Drift, driftOfSites, driftOfTracks, isTrack } from './drift.ts'
import { LinePlot } from './line-plot.tsx'
import type { Series } from './series.ts'
import { thinned } from './thin.ts'

/** Whatever the run has seen more than once. */
export function useDrifts(run: Run, points: Series): Drift[] {
  const runs = useEngine((engine) => engine.rows.runs)

  return useMemo(() => {
    const isBySite = run.presentation.drift?.kind === 'sites'
    const drifts = isBySite ? driftOfSites(points) : driftOfTracks(run, where(runs, isTrack))
    return drifts.filter(({ offsets }) => offsets.length > 1)
  }, [run, points, runs])
}

export function DriftPlot({ drift: { offsets, unit } }: { drift: Drift }) {
  function along(axis: 'x' | 'y') {
    const drawn = new Set(thinned(offsets.length, (index) => offsets[index]?.[axis] ?? Number.NaN))
    const kept = offsets.filter((_, index) => drawn.has(index))
    const points = kept.map((offset) => ({
      x: offset.at / 1000,
      y: Number.isFinite(offset[axis]) ? offset[axis] : null,
    }))
    return { name: axis, points }
  }

  return (
    <LinePlot
      {...along('x')}
      others={[along('y')]}
      count={offsets.length}
      isTime
      xTitle=""
      yTitle={axisTitle('drift', unit)}
    />
  )
}
