import { Hand } from 'lucide-react'
import { useMemo, useState } from 'react'
import { isAsSeen, movesOnCard, valuesOnCard } from '../../common/card-moves.ts'
import type { Answer, Call, Question, QuestionBody } from '../../main/store/records.ts'
import { AskingAgent } from '../agents/asking-agent.tsx'
import { forgetTyped } from '../composer/draft.ts'
import { api } from '../engine/api.ts'
import { useCanOperate, useEngine } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { callerOf, isHalted } from '../runs/run-kinds.ts'
import { showRun } from '../screen.ts'
import { Markdown } from '../timeline/markdown.tsx'
import { Problem } from '../ui/problem.tsx'
import { useAsSeen } from '../ui/stray-clicks.ts'
import { withSymbols } from '../ui/wording.ts'
import { AnsweringContext } from './answering.tsx'
import { Approval } from './approval.tsx'
import { Consent, Doubt, Gate, Moved, TextAnswer } from './plain-questions.tsx'

const headings: Record<QuestionBody['kind'], string> = {
  approval: 'Approval needed',
  grant: 'Approve this run',
  gate: 'The flow waits for you',
  'in-doubt': 'Call in doubt',
  moved: 'Changed since the run left',
  diverged: 'The run asks for something new',
  text: 'A question for you',
}

export function QuestionCard({ question, armed }: { question: Question; armed: boolean }) {
  const run = useEngine((engine) => engine.rows.runs.get(question.run))
  const call = useEngine(({ rows }) => (question.call ? rows.calls.get(question.call) : undefined))
  const caller = useEngine(({ rows }) => callerOf(question.run, (id) => rows.runs.get(id)))
  const { attempt, pending, problem, dismiss } = useRequest()
  const [answered, setAnswered] = useState(false)
  const canOperate = useCanOperate()
  const seen = useAsSeen(useMemo(() => valuesOnCard(question, call), [question, call]))

  const isRead = movesOnCard(question, call).every((move) => isAsSeen(move, seen[move.parameter]))
  const ready = armed && isRead && !pending && !answered
  const heading = headings[question.body.kind]
  const sentence = question.body.kind === 'approval' && call ? call.summary : question.text

  function give(make: () => Answer) {
    if (!ready) return
    void attempt(async () => {
      await api.answer({ question: question.id, answer: make(), seen })
      forgetTyped(fieldOf(question))
      setAnswered(true)
    })
  }

  return (
    <section className="question stack" aria-label={heading} tabIndex={-1}>
      <div className="row">
        <h3 className="status tone-attention">
          <Hand /> {heading}
        </h3>
        <button type="button" className="asker truncate" onClick={() => showRun(question.run)}>
          #{question.run} {run && run.title !== sentence && withSymbols(run.title)}
        </button>
      </div>

      <AskingAgent run={question.run} />
      <div className="sentence figures">
        {question.body.kind === 'text' ? <Markdown text={sentence} /> : withSymbols(sentence)}
      </div>
      {caller && <p className="muted small">Asked on behalf of {caller}, a remote caller.</p>}
      {run && isHalted(run) && (
        <p className="muted small">The run is {run.status}. It goes on once it is also resumed.</p>
      )}
      <Problem text={problem} onDismiss={dismiss} />

      <AnsweringContext value={{ ready, give }}>
        {canOperate ? (
          <Choices question={question} call={call} />
        ) : (
          <p className="muted">Only the operator can answer.</p>
        )}
      </AnsweringContext>
    </section>
  )
}

/** A question that Stop withdrew has the same key when it is asked again. */
function fieldOf({ run, key }: Question): string {
  return `answer ${run} ${key}`
}

function Choices({ question, call }: { question: Question; call: Call | undefined }) {
  const { body } = question

  switch (body.kind) {
    case 'approval':
      return call && <Approval call={call} />
    case 'grant':
      return <Consent lines={body.lines} />
    case 'gate':
      return <Gate document={body.document} isCode={body.isCode} />
    case 'diverged':
      return <Consent lines={[]} />
    case 'in-doubt':
      return <Doubt choices={body.choices} call={call} />
    case 'moved':
      return <Moved differences={body.differences} />
    case 'text':
      return <TextAnswer field={fieldOf(question)} />
  }
}
