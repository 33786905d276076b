import './trace.css'
import { X } from 'lucide-react'
import { useEffect, useMemo, useState } from 'react'
import { countedWithCommas } from '../../common/text/counted.ts'
import type { Bar } from '../../main/export/traces/bars.ts'
import type { Run } from '../../main/store/records.ts'
import type { Table } from '../engine/mirror.ts'
import { useEngine, useIsLive } from '../engine/state.ts'
import { Problem } from '../ui/problem.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { KINDS } from './kinds.ts'
import { durationInWords, timeCovered } from './time.ts'
import { showTrace, useTracePanel } from './trace-state.ts'
import { useBars } from './use-bars.ts'
import { SCALES, type Scale, Waterfall } from './waterfall.tsx'

const TICK_MS = 250

/** The whole tree to which the run on screen belongs. */
export function TracePanel({ run }: { run: Run }) {
  const isOpen = useTracePanel((panel) => panel.isOpen)
  const top = useEngine(({ rows }) => topOf(run, rows.runs).id)
  return isOpen && <Trace key={top} run={top} />
}

function topOf(run: Run, runs: Table<Run>): Run {
  const parent = run.parent === null ? undefined : runs.get(run.parent)
  return parent ? topOf(parent, runs) : run
}

function Trace({ run }: { run: number }) {
  const { bars, problem } = useBars(run)
  const [scale, setScale] = useState<Scale>('Whole run')
  const now = useNow(bars)

  return (
    <section className="trace" aria-label="Trace">
      <div className="pane-bar">
        <h2>Trace</h2>
        <span className="muted small figures truncate grow">
          {bars.length === 0 ? 'Loading…' : `#${run} · ${countedWithCommas(bars.length, 'span')}`}
        </span>
        <Segmented label="Time axis" options={SCALES} value={scale} onChange={setScale} />
        <button
          type="button"
          className="button quiet"
          aria-label="Close the trace"
          onClick={() => showTrace(false)}
        >
          <X />
        </button>
      </div>

      <Problem text={problem && `${problem} Close the trace and open it again.`} />
      <Totals bars={bars} now={now} />
      {bars.length > 0 && <Waterfall bars={bars} now={now} scale={scale} />}
    </section>
  )
}

/** The key to the bars, with the time that each kind took. */
function Totals({ bars, now }: { bars: readonly Bar[]; now: number }) {
  return (
    <ul className="trace-totals small" aria-label="Time spent">
      {(['wait', 'tool', 'model'] as const).map((kind) => {
        const own = bars.filter((bar) => bar.kind === kind)
        return (
          <li key={kind} className="row">
            <span className="trace-bar" data-kind={kind} />
            <span className="muted">{KINDS[kind].name}</span>{' '}
            <span className="figures">{durationInWords(timeCovered(own, now))}</span>
          </li>
        )
      })}
    </ul>
  )
}

/** The clock while anything goes on, and otherwise the last moment of which the trace knows. */
function useNow(bars: readonly Bar[]): number {
  const isLive = useIsLive()
  const [clock, setClock] = useState(0)

  const { latest, isGoing } = useMemo(() => {
    const lasting = bars.filter(({ endedAt }) => endedAt === null)
    return {
      latest: bars.reduce((most, bar) => Math.max(most, bar.endedAt ?? bar.startedAt), 0),
      isGoing: lasting.some(({ status }) => status === 'running' || status === 'waiting'),
    }
  }, [bars])

  useEffect(() => {
    if (!isGoing || !isLive) return

    const timer = setInterval(() => setClock(Date.now()), TICK_MS)
    return () => clearInterval(timer)
  }, [isGoing, isLive])

  return isGoing ? Math.max(latest, clock) : latest
}
