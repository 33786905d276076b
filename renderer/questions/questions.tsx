import './questions.css'
import { useIsLive } from '../engine/state.ts'
import { useIsSteady } from '../ui/stray-clicks.ts'
import { useOpenQuestions } from './open-questions.ts'
import { QuestionCard } from './question-card.tsx'

/** Every open question, whichever run is on screen. */
export function Questions() {
  const questions = useOpenQuestions()
  const live = useIsLive()
  const steady = useIsSteady(questions.map(({ id }) => id).join())

  return (
    <div className="questions" aria-live="polite">
      {questions.map((question) => (
        <QuestionCard key={question.id} question={question} armed={live && steady} />
      ))}
    </div>
  )
}
