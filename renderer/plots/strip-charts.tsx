import './strip-charts.css'
import { X } from 'lucide-react'
import { useEffect, useState } from 'react'
import type { LabDescription } from '../../main/lab/description.ts'
import { useEngine, useLab } from '../engine/state.ts'
import { useCommands } from '../palette/commands.ts'
import { Segmented } from '../ui/segmented.tsx'
import { axisTitle } from '../ui/wording.ts'
import { LinePlot } from './line-plot.tsx'
import { type ReadbackHistory, remember, SPANS } from './readback-history.ts'
import { hideStripChart, showStripChart, useStripCharts } from './strip-chart-state.ts'

type Span = keyof typeof SPANS

const history: ReadbackHistory = new Map()

/** Parameters against time. It remembers readbacks also while it shows none. */
export function StripCharts() {
  const [span, setSpan] = useState<Span>('1 min')
  const chosen = useStripCharts((charts) => charts.parameters)
  const numbers = useLab()
    .instruments.flatMap(({ parameters }) => parameters)
    .filter((parameter) => parameter.kind === 'number')

  useEffect(rememberReadbacks, [])
  useCommands(
    numbers.map(({ id }) => ({
      id: `chart ${id}`,
      group: 'Strip charts',
      title: `Chart ${id}`,
      run: () => showStripChart(id),
    })),
  )

  const charted = numbers.filter(({ id }) => chosen.includes(id))
  if (charted.length === 0) return null

  return (
    <section className="strip-charts" aria-label="Strip charts">
      <div className="pane-bar small">
        <div className="row grow charted">
          {charted.map(({ id }) => (
            <button
              key={id}
              type="button"
              className="button quiet"
              aria-label={`Close the chart of ${id}`}
              onClick={() => hideStripChart(id)}
            >
              {id} <X />
            </button>
          ))}
        </div>
        <Segmented
          label="Time shown"
          options={Object.keys(SPANS) as Span[]}
          value={span}
          onChange={setSpan}
        />
      </div>

      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="slices" tabIndex={0}>
        {charted.map(({ id, unit }) => (
          <Chart key={id} parameter={id} unit={unit} seconds={SPANS[span]} />
        ))}
      </div>
    </section>
  )
}

function Chart({ parameter, unit, seconds }: { parameter: string; unit: string; seconds: number }) {
  useEngine((engine) => engine.readbacks)

  const all = history.get(parameter) ?? []
  const oldest = (all.at(-1)?.x ?? 0) - seconds
  const points = all.filter(({ x }) => x >= oldest)
  return <LinePlot points={points} isTime xTitle="" yTitle={axisTitle(parameter, unit)} />
}

function rememberReadbacks(): () => void {
  return useEngine.subscribe(({ readbacks, lab }, before) => {
    for (const id of lab === before.lab ? [] : history.keys()) {
      if (meaningOf(id, lab) !== meaningOf(id, before.lab)) history.delete(id)
    }
    if (readbacks === before.readbacks) return

    const charted = useStripCharts.getState().parameters
    remember(history, readbacks, { now: Date.now() / 1000, charted })
  })
}

/** After a change of setup, the same name may be another instrument's, or have another unit. */
function meaningOf(id: string, lab: LabDescription | null): string {
  const owner = lab?.instruments.find(({ parameters }) => parameters.some((it) => it.id === id))
  const parameter = owner?.parameters.find((it) => it.id === id)
  return [lab?.file, owner?.driver, parameter?.kind === 'number' && parameter.unit].join()
}
