import { displayAmount } from '../../common/frames/units.ts'
import { summaryOf } from '../../common/presentation.ts'
import type { Run } from '../../main/store/records.ts'
import { resultLines } from './result-lines.ts'

export function Result({ run }: { run: Run }) {
  const summary = summaryOf(run, displayAmount)

  return (
    <section className="entry" aria-label="Result">
      {summary && <p className="result-summary">{summary}</p>}
      <dl className="result figures">
        {resultLines(run).map(([name, text]) => (
          <div key={name}>
            <dt className="muted">{name}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
    </section>
  )
}
