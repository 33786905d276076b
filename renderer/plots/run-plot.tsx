import type { Run } from '../../main/store/records.ts'
import { useFollowed } from '../engine/use-followed.ts'
import { useChildren } from '../engine/use-run-rows.ts'
import { Problem } from '../ui/problem.tsx'
import { loadSeries } from './load-series.ts'
import { MeasurementPlot } from './measurement-plot.tsx'
import { type Series, withPoints } from './series.ts'

/** A run's measurements. One that has none of its own, such as a chat, shows its latest child's. */
export function RunPlot({ run }: { run: Run }) {
  const own = useSeries(run.id)
  const children = useChildren(run.id)
  const child = own.value?.length === 0 ? children.at(-1) : undefined
  const ofChild = useSeries(child?.id)
  const { value: series, problem } = child ? ofChild : own
  const shown = child ?? run

  return (
    <>
      <Problem text={problem && `The measurements could not be loaded. ${problem}`} />
      {series && <MeasurementPlot key={shown.id} run={shown} series={series} />}
    </>
  )
}

function useSeries(run: number | undefined) {
  return useFollowed<readonly Series[]>(run, {
    load: async (signal) => (run === undefined ? [] : loadSeries(run, signal)),
    follow(series, { measurements }) {
      const own = measurements.filter((point) => point.run === run)
      return withPoints(series, own)
    },
  })
}
