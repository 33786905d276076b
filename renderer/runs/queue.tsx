import './queue.css'
import { Pause, Play } from 'lucide-react'
import { useMemo } from 'react'
import type { Run } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { where } from '../engine/mirror.ts'
import { useCanOperate, useEngine } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { useCommands } from '../palette/commands.ts'
import { Problem } from '../ui/problem.tsx'
import { useIsSteady } from '../ui/stray-clicks.ts'
import { QueueItem } from './queue-item.tsx'
import { holdsUpQueue, isInQueue } from './run-kinds.ts'

/** What comes next: the runs that wait for an instrument, and then those that are lined up. */
export function Queue() {
  const runs = useEngine((engine) => engine.rows.runs)
  const queued = useMemo(() => where(runs, isInQueue).sort(byTurn), [runs])
  const hold = useEngine((engine) => engine.queueHold)
  const canOperate = useCanOperate()
  const { attempt, problem, dismiss } = useRequest()
  const line = queued.filter(({ turn }) => turn !== null)
  const asking = useMemo(() => where(runs, holdsUpQueue)[0], [runs])
  const why = hold ? `Held. ${hold}` : asking && `Waits for #${asking.id}, which needs your answer.`
  const isSteady = useIsSteady(`${queued.map(({ id }) => id)} ${why}`)
  if (queued.length === 0) return null

  return (
    <section className="queue" aria-label="Queue">
      <div className="queue-bar row small">
        <h3 className="grow figures">Queue ({queued.length})</h3>
        {line.length > 0 && canOperate && <Switch isHeld={hold !== ''} />}
      </div>
      {line.length > 0 && why && (
        <p className="queue-hold warning" role="status">
          {why}
        </p>
      )}
      <Problem text={problem} onDismiss={dismiss} />

      <ol>
        {queued.map((run) => (
          <QueueItem key={run.id} run={run} line={line} isSteady={isSteady} attempt={attempt} />
        ))}
      </ol>
    </section>
  )
}

/** Two buttons, so that a click meant for Hold can never start a queue that has just been held. */
function Switch({ isHeld }: { isHeld: boolean }) {
  const { attempt, problem } = useRequest()
  const start = () => attempt(() => api.queue.start())
  const hold = () => attempt(() => api.queue.hold())

  useCommands([
    isHeld
      ? { id: 'queue.start', title: 'Start the queue', group: 'Runs', run: start }
      : { id: 'queue.hold', title: 'Hold the queue', group: 'Runs', run: hold },
  ])

  return (
    <>
      <button
        type="button"
        className="button quiet"
        aria-label="Hold the queue"
        title="Let the present run finish, and begin no other"
        disabled={isHeld}
        onClick={hold}
      >
        <Pause /> Hold
      </button>
      <button
        type="button"
        className={isHeld ? 'button primary' : 'button quiet'}
        aria-label="Start the queue"
        disabled={!isHeld}
        onClick={start}
      >
        <Play fill="currentColor" /> Start
      </button>
      <Problem text={problem} />
    </>
  )
}

function byTurn(a: Run, b: Run): number {
  return (a.turn ?? 0) - (b.turn ?? 0)
}
