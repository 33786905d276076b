import './flow.css'
import { lazy, Suspense, useMemo } from 'react'
import type { Run } from '../../main/store/records.ts'
import { useEngine } from '../engine/state.ts'
import { useChildren, useLandmarks } from '../engine/use-run-rows.ts'
import { type FlowRows, flowOf, taskStates } from './task-states.ts'

const FlowGraph = lazy(() => import('./flow-graph.tsx'))

/** A flow's tasks as a graph. Nothing while a model is still writing it. */
export function FlowView({ run }: { run: Run }) {
  const rows = useFlowRows(run)
  const flow = flowOf(rows)
  const states = useMemo(() => taskStates(run, rows), [run, rows])
  if (!flow) return null

  const completed = [...states.values()].filter(({ status }) => status === 'completed').length

  return (
    <details className="flow-view" aria-label="Tasks" open>
      <summary className="muted small figures">
        Tasks · {completed} of {states.size} completed
      </summary>
      <Suspense>
        <FlowGraph flow={flow} states={states} />
      </Suspense>
    </details>
  )
}

function useFlowRows(run: Run): FlowRows {
  const { value: landmarks } = useLandmarks(run)
  const runs = useChildren(run.id)
  const questions = useEngine(({ rows }) => rows.questions)
  const calls = useEngine(({ rows }) => rows.calls)

  return useMemo(
    () => ({
      runs,
      checkpoints: landmarks?.checkpoints.values() ?? [],
      messages: landmarks?.messages.values() ?? [],
      questions: questions.filter((question) => question.run === run.id),
      calls: calls.filter((call) => call.run === run.id),
    }),
    [run.id, landmarks, runs, questions, calls],
  )
}
