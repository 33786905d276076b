import { GitBranch, Play } from 'lucide-react'
import { useState } from 'react'
import type { Run, RunStatus } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { useEngine } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { showRun } from '../screen.ts'
import { Problem } from '../ui/problem.tsx'
import { withSymbols } from '../ui/wording.ts'
import { isAgents, isLeftBehind, isRemote, withParents } from './run-kinds.ts'

const explanations: Partial<Record<RunStatus, string>> = {
  interrupted: 'Fiducial ended during this run. Resuming repeats nothing that was done.',
  stopped: 'Stopped. This run moves nothing until you resume it.',
  paused: 'Paused. The instruments are free until you resume.',
}

const AGENT_HELD = 'The agent waits until you resume. Nothing that it has given up on will be sent.'

export function ResumeBar({ run }: { run: Run }) {
  const isBehind = useEngine(({ rows }) => isLeftBehind(run, rows.runs))
  const tone = run.status === 'failed' && run.ending !== 'denied' ? 'bad' : 'quiet'
  const explanation = isAgents(run)
    ? AGENT_HELD
    : (explanations[run.status] ?? withSymbols(run.error ?? 'This run failed.'))

  // Its caller has been told that it failed, so it goes no further.
  if (isRemote(run) && run.status === 'failed') {
    return <p className="resume-bar tone-bad">{explanation}</p>
  }

  const Choices = isBehind ? GoOnAlone : ResumeOrGiveUp
  return (
    <section className={`resume-bar stack tone-${tone}`} aria-label="Resume">
      <Choices run={run} explanation={explanation} />
    </section>
  )
}

type Props = { run: Run; explanation: string }

function ResumeOrGiveUp({ run, explanation }: Props) {
  const { attempt, pending, problem } = useRequest()
  const [givingUp, setGivingUp] = useState(false)
  const task = useStoppedTask(run)

  const resume = ({ id }: Run) => attempt(() => api.resume({ run: id }))
  const giveUp = () => attempt(() => api.cancel({ run: run.id }))
  const canDropTask = task && run.parent === null && run.policy.ledBy === 'model'

  return (
    <>
      <p>
        {givingUp ? 'A run that is given up cannot be resumed. Its record stays.' : explanation}
        {!givingUp && task && ` Resume goes on with #${task.id}, ${withSymbols(task.title)}.`}
      </p>

      <div className="row">
        <button
          type="button"
          className="button primary"
          disabled={pending}
          onClick={() => resume(task ?? run)}
        >
          <Play fill="currentColor" /> Resume
        </button>
        {canDropTask && !givingUp && (
          <button
            type="button"
            className="button"
            title={`Gives up #${task.id} for good. The model is told, and decides what comes next`}
            disabled={pending}
            onClick={() => resume(run)}
          >
            Go on without #{task.id}
          </button>
        )}
        <button type="button" className="button" onClick={() => setGivingUp(!givingUp)}>
          {givingUp ? 'Keep it' : 'Give up'}
        </button>
        {givingUp && (
          <button type="button" className="button" disabled={pending} onClick={giveUp}>
            Give up for good
          </button>
        )}
      </div>

      <Problem text={problem} />
    </>
  )
}

function GoOnAlone({ run, explanation }: Props) {
  const { attempt, pending, problem } = useRequest()

  async function branch() {
    const { checkpoints } = await api.outline({ run: run.id })
    showRun((await api.resume({ run: run.id, from: checkpoints[0]?.id })).id)
  }

  return (
    <>
      <p>{explanation}</p>
      <p className="muted small">Run #{run.parent} has gone on without it.</p>
      <div className="row">
        <button type="button" className="button" disabled={pending} onClick={() => attempt(branch)}>
          <GitBranch /> Go on as a new run
        </button>
      </div>
      <Problem text={problem} />
    </>
  )
}

/** A run below this one that a model started, and that Stop cut short. */
export function useStoppedTask(run: Run | undefined): Run | undefined {
  return useEngine(({ rows: { runs } }) => {
    if (run?.status !== 'stopped') return undefined

    return runs
      .filter(({ status }) => status === 'stopped')
      .find((each) => {
        const above = withParents(each, runs).slice(1)
        return above[0]?.policy.ledBy === 'model' && above.some(({ id }) => id === run.id)
      })
  })
}
