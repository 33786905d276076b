import { TriangleAlert } from 'lucide-react'
import { displayAmount } from '../../common/frames/units.ts'
import { summaryOf, warningOf } from '../../common/presentation.ts'
import type { Run } from '../../main/store/records.ts'
import { Markdown } from './markdown.tsx'
import { resultLines } from './result-lines.ts'

export function Result({ run }: { run: Run }) {
  const summary = summaryOf(run, displayAmount)
  const lines = resultLines(run)
  const written = run.policy.ledBy === 'model' ? lines.find(([name]) => name === 'summary') : null

  return (
    <section className={written ? 'entry stack' : 'entry'} aria-label="Result">
      {run.ending === 'warning' && (
        <p className="result-warning" role="status">
          <TriangleAlert /> {warningOf(run.result)}
        </p>
      )}
      {summary && <p className="result-summary">{summary}</p>}
      {written && <Markdown text={written[1]} />}
      <dl className="result figures">
        {lines
          .filter((line) => line !== written)
          .map(([name, text]) => (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd>{text}</dd>
            </div>
          ))}
      </dl>
    </section>
  )
}
