import { grantInWords } from '../../common/text/grant-text.ts'
import type { Answer, Question, QuestionBody } from '../../main/store/records.ts'
import { useLab } from '../engine/state.ts'
import { withSymbols } from '../ui/wording.ts'
import { Markdown, WholeMarkdown } from './markdown.tsx'

export function QuestionEntry({ question }: { question: Question }) {
  const { text, body, answer } = question
  const lab = useLab()
  const granted = answer?.kind === 'approve' ? (answer.grant ?? []) : []

  return (
    <article className="entry" aria-label="Answered question">
      <div className="settled small">
        <div className="muted">
          <Asked text={text} body={body} />
        </div>
        {answer && <p>{inWords(answer)}</p>}
        {granted.map((term) => (
          <p key={JSON.stringify(term)}>
            Granted: {withSymbols(grantInWords({ term, used: 0 }, lab))}
          </p>
        ))}
      </div>
    </article>
  )
}

function Asked({ text, body }: { text: string; body: QuestionBody }) {
  if (body.kind === 'text') return <Markdown text={text} />
  if (body.kind === 'grant') return withSymbols([text, ...body.lines].join('\n'))
  if (body.kind !== 'gate') return withSymbols(text)

  return (
    <>
      <p>{text}</p>
      {body.isCode ? <p>{body.document}</p> : <WholeMarkdown text={body.document} />}
    </>
  )
}

function inWords(answer: Answer): string {
  switch (answer.kind) {
    case 'approve':
      return 'Approved.'
    case 'deny':
      return `Denied by the operator${answer.reason ? `: ${answer.reason}` : '.'}`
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
