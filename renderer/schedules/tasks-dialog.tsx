import './schedules.css'
import { useMemo } from 'react'
import { valueAt } from '../../common/json.ts'
import type { Checkpoint, Run } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { where } from '../engine/mirror.ts'
import { useCanOperate, useEngine } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { useLatestCheckpoint } from '../engine/use-run-rows.ts'
import { openForm } from '../forms/open-form.ts'
import { isHalted } from '../runs/run-kinds.ts'
import { StatusOfRun } from '../runs/status-of-run.tsx'
import { showRun } from '../screen.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Problem } from '../ui/problem.tsx'
import { isAimed, useIsSteady } from '../ui/stray-clicks.ts'
import { moment, withSymbols } from '../ui/wording.ts'
import { LOOP_USAGE } from './loop-flags.ts'
import { closeTasks, isTask, useTasksOpen } from './tasks.ts'

export function TasksDialog() {
  return (
    useTasksOpen() && (
      <Dialog title="Loops and monitors" onClose={closeTasks}>
        <Tasks />
      </Dialog>
    )
  )
}

function Tasks() {
  const runs = useEngine((engine) => engine.rows.runs)
  const tasks = useMemo(() => where(runs, isTask), [runs])
  const isSteady = useIsSteady(tasks.map((run) => `${run.id} ${isHalted(run)}`).join())
  const canOperate = useCanOperate()

  function begin(workflow: string) {
    closeTasks()
    openForm(workflow)
  }

  return (
    <div className="stack">
      {tasks.length === 0 ? (
        <p className="muted">
          Nothing recurs. A monitor watches a reading, and a loop repeats a prompt:{' '}
          <code>{LOOP_USAGE}</code>
        </p>
      ) : (
        <ul className="tasks">
          {tasks.map((run) => (
            <Task key={run.id} run={run} isSteady={isSteady} />
          ))}
        </ul>
      )}

      {canOperate && (
        <div className="row">
          <button type="button" className="button" onClick={() => begin('monitor')}>
            New monitor
          </button>
          <button type="button" className="button" onClick={() => begin('loop')}>
            New loop
          </button>
        </div>
      )}
    </div>
  )
}

function Task({ run, isSteady }: { run: Run; isSteady: boolean }) {
  const latest = useLatestCheckpoint(run.id)
  const canOperate = useCanOperate()
  const { attempt, pending, problem } = useRequest()

  const action = (label: string, request: (which: { run: number }) => Promise<unknown>) => (
    <button
      type="button"
      className="button"
      aria-label={`${label} #${run.id}`}
      disabled={pending}
      aria-disabled={!isSteady}
      onClick={(event) => isAimed(event, isSteady) && attempt(() => request({ run: run.id }))}
    >
      {label}
    </button>
  )

  function show() {
    closeTasks()
    showRun(run.id)
  }

  return (
    <li>
      <div className="row">
        <span className="muted figures">#{run.id}</span>
        <button type="button" className="link truncate grow" title={run.title} onClick={show}>
          {withSymbols(run.title)}
        </button>
        <StatusOfRun run={run} />
        {canOperate && isHalted(run) && action('Resume', api.resume)}
        {canOperate && action('Cancel', api.cancel)}
      </div>
      <p className="muted small figures">{withSymbols(standingOf(run, latest))}</p>
      <Problem text={problem} />
    </li>
  )
}

function standingOf(run: Run, latest: Checkpoint | undefined): string {
  if (isHalted(run)) return run.error ?? 'It does nothing until it is resumed.'
  if (run.status === 'waiting') return 'It does nothing until its question is answered.'

  const due = valueAt(latest?.state ?? null, 'rhythm.due')
  return typeof due === 'number' ? `Next at ${moment(due)} · ${latest?.label}` : 'Its first turn.'
}
