import { Hand } from 'lucide-react'
import { useEffect, useMemo } from 'react'
import { where } from '../engine/mirror.ts'
import { useCanOperate, useEngine, useIsLive } from '../engine/state.ts'
import { focusQuestions, useOpenQuestions } from '../questions/open-questions.ts'
import { isManual, isRecurring, isUnderWay } from '../runs/run-kinds.ts'
import { StatusOfRun } from '../runs/status-of-run.tsx'
import { showRun } from '../screen.ts'
import { useShortcut } from '../ui/use-shortcut.ts'
import { withSymbols } from '../ui/wording.ts'

/** What is running, and whether anything needs the operator, whichever run is on screen. */
export function Activity() {
  const waiting = useOpenQuestions().length
  const live = useIsLive()
  const whom = useCanOperate() ? 'you' : 'the operator'
  useShortcut('F2', focusQuestions)

  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) Fiducial` : 'Fiducial'
  }, [waiting])

  return (
    <div className="activity">
      {waiting > 0 && (
        <button type="button" className="badge tone-attention" onClick={focusQuestions}>
          <Hand /> {waiting === 1 ? `Needs ${whom}` : `${waiting} need ${whom}`} <kbd>F2</kbd>
        </button>
      )}
      {live ? <Running idle={waiting === 0} /> : <span className="muted">State unknown</span>}
    </div>
  )
}

function Running({ idle }: { idle: boolean }) {
  const runs = useEngine((engine) => engine.rows.runs)
  const calls = useEngine((engine) => engine.rows.calls)
  const progress = useEngine((engine) => engine.progress)
  const active = useMemo(() => where(runs, isUnderWay), [runs])
  const call = useMemo(() => where(calls, ({ status }) => status === 'started').at(-1), [calls])

  const run =
    active.find(({ id }) => id === call?.run) ??
    active.find((each) => !isRecurring(each)) ??
    active[0]
  if (!run) return idle && <Idle />

  // A run that only waits for its child is no second piece of work.
  const others = active.filter(({ id }) => !active.some(({ parent }) => parent === id)).length - 1

  return (
    <button type="button" className="running" onClick={() => showRun(run.id)}>
      <StatusOfRun run={run} />
      <span className="truncate figures">{withSymbols(call?.summary ?? run.title)}</span>
      {others > 0 && <span className="muted">+{others}</span>}
      {call && progress?.call === call.id && <progress value={progress.fraction} />}
    </button>
  )
}

/** With the reason, if something would otherwise be running. */
function Idle() {
  const why = useEngine(({ rows, queueHold }) => {
    const isLinedUp = rows.runs.filter(({ turn }) => turn !== null).length > 0
    if (queueHold && isLinedUp) return `. The queue is held. ${queueHold}`

    const latest = rows.runs.filter((run) => run.parent === null && !isManual(run)).at(-1)
    return latest?.status === 'paused' ? `. #${latest.id} is paused.` : ''
  })
  return <span className="muted truncate">Nothing is running{why}</span>
}
