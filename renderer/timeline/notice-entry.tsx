import './notice-entry.css'
import { TriangleAlert } from 'lucide-react'
import type { NoticeMessage } from '../../main/store/message-records.ts'
import { withSymbols } from '../ui/wording.ts'
import { Markdown } from './markdown.tsx'

export function NoticeEntry({ notice }: { notice: NoticeMessage }) {
  if (notice.summary) return <SummaryEntry text={notice.text} />
  if (notice.isConclusion) return <ConclusionEntry text={notice.text} />
  if (notice.flow || notice.isRoutine)
    return <p className="entry muted small">{withSymbols(notice.text)}</p>
  if (!notice.forOperator) {
    return <p className="entry muted small">To the model: {withSymbols(notice.text)}</p>
  }

  return (
    <p className="entry row warning">
      <TriangleAlert /> {withSymbols(notice.text)}
    </p>
  )
}

function ConclusionEntry({ text }: { text: string }) {
  return (
    <article className="entry" aria-label="Earlier summary">
      <div className="conclusion">
        <p className="muted small">The run ended here, with this summary</p>
        <Markdown text={text} />
      </div>
    </article>
  )
}

function SummaryEntry({ text }: { text: string }) {
  return (
    <details className="entry summary-entry">
      <summary className="muted small">Earlier messages summarised for the model</summary>
      <Markdown text={text} />
    </details>
  )
}
