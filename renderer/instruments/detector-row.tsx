import { displayUnit, formatNumber } from '../../common/frames/units.ts'
import { valueAt } from '../../common/json.ts'
import type { DetectorDescription, InstrumentDescription } from '../../main/lab/description.ts'
import { useCanOperate, useEngine, useIsLive } from '../engine/state.ts'
import { useManualCall } from '../engine/use-manual-call.ts'
import { SpectrumButton } from '../plots/spectrum-plot.tsx'
import { Problem } from '../ui/problem.tsx'
import { moment } from '../ui/wording.ts'
import { isLong } from './row-layout.ts'

type Props = { instrument: InstrumentDescription; detector: DetectorDescription }

/** A detector has no readback, so it shows the last count that was made by hand, and when. */
export function DetectorRow({ instrument, detector }: Props) {
  const { id, name, description, unit } = detector
  const tool = `${instrument.name}.count`
  const call = useManualCall()
  const disabled = !useIsLive() || instrument.offline !== null || call.busy
  const last = useLastCount(tool, name)

  const value = valueAt(last?.result ?? null, name)
  const quality = valueAt(last?.result ?? null, `quality.${name}`)
  const spectrum = valueAt(last?.result ?? null, `spectrumIds.${name}`)

  return (
    <div className="parameter parameter-row" data-long={isLong(name) || undefined}>
      <span className="name muted truncate" title={`${name}: ${description}`}>
        {name}
      </span>
      <output className="readback figures" aria-label={`${id} last count`}>
        {typeof value === 'number' ? formatNumber(value) : '—'}{' '}
        <span className="unit">{unit !== name && displayUnit(unit)}</span>
      </output>
      {useCanOperate() && (
        <button
          type="button"
          className="button"
          aria-label={`Count ${id}`}
          disabled={disabled}
          onClick={() => call.send(tool, { detectors: detector.countedWith })}
        >
          Count
        </button>
      )}
      {last && (
        <span className="counted-at muted small row">
          <span className="grow">
            {typeof quality === 'string' ? quality : 'counted'} at {moment(last.updatedAt)}
          </span>
          {typeof spectrum === 'number' && <SpectrumButton id={spectrum} source={id} />}
        </span>
      )}
      <Problem text={call.problem} onDismiss={call.dismiss} />
    </div>
  )
}

function useLastCount(tool: string, name: string) {
  const runs = useEngine((engine) => engine.rows.runs)
  return [...runs.values()].findLast(({ input, result }) => {
    return valueAt(input, 'tool') === tool && valueAt(result, name) !== undefined
  })
}
