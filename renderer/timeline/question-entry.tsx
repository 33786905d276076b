import type { Answer, Question, QuestionBody } from '../../main/store/records.ts'
import { withSymbols } from '../ui/wording.ts'

export function QuestionEntry({ question }: { question: Question }) {
  const { text, body, answer } = question

  return (
    <article className="entry" aria-label="Answered question">
      <div className="settled small">
        <p className="muted">{withSymbols([text, ...linesOf(body)].join('\n'))}</p>
        {answer && <p>{inWords(answer)}</p>}
      </div>
    </article>
  )
}

function linesOf(body: QuestionBody): readonly string[] {
  if (body.kind === 'grant') return body.lines
  return body.kind === 'gate' ? [body.document] : []
}

function inWords(answer: Answer): string {
  switch (answer.kind) {
    case 'approve':
      return 'Approved.'
    case 'deny':
      return answer.reason ? `Denied: ${answer.reason}` : 'Denied.'
    case 'happened':
      return 'It happened.'
    case 'retry':
      return 'Do it again.'
    case 'fail':
      return 'It failed.'
    case 'restore':
      return 'Move back.'
    case 'keep':
      return 'Go on from here.'
    case 'text':
      return answer.text
  }
}
