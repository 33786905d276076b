import type { Point } from '../../common/frames/frame.ts'
import type { Readbacks } from '../../main/tasks/live-events.ts'
import { useEngine } from '../engine/state.ts'
import { useOpenQuestions } from '../questions/open-questions.ts'
import { placeFrom, type Stage } from './stage.ts'
import { type Asked, type Proposal, proposalOf } from './waiting.ts'

export type Waiting = Asked & Proposal & { readonly stage: Stage }

/** Each waiting approval that has a place, once for every stage whose map shows it. */
export function useWaiting(stages: readonly Stage[]): Waiting[] {
  const questions = useOpenQuestions()
  const rows = useEngine((engine) => (questions.length > 0 ? engine.rows : undefined))
  const readbacks = useEngine((engine) => (questions.length > 0 ? engine.readbacks : undefined))
  if (!rows || !readbacks) return []

  return questions.flatMap((question) => {
    const call = question.call === null ? undefined : rows.calls.get(question.call)
    const asked = { question, call, run: rows.runs.get(question.run) }

    return stages.flatMap((stage) => {
      const proposal = proposalOf(asked, stage, presentPlace(stage, readbacks))
      return proposal ? [{ ...asked, ...proposal, stage }] : []
    })
  })
}

/** A stale or unreferenced reading is no place. */
export function presentPlace(stage: Stage, readbacks: Readbacks): Point | undefined {
  return placeFrom(stage, (id) => {
    const reading = readbacks[id]
    return reading && 'value' in reading && reading.quality === 'good' ? reading.value : undefined
  })
}
