import { valueAt } from '../../common/json.ts'
import type { Run } from '../../main/store/records.ts'
import { useEngine } from '../engine/state.ts'
import { Markdown } from '../timeline/markdown.tsx'
import { Result } from '../timeline/result.tsx'

/** The flow's own output. Each task's is in that task's run. */
export function FlowResult({ run }: { run: Run }) {
  const output = valueAt(run.result, 'output') ?? null
  const ranOut = valueAt(run.result, 'outcome') === 'max-loops'

  // A workflow's result takes its units from the run that gave it.
  const isSource = ({ parent, result }: Run) =>
    parent === run.id && JSON.stringify(result) === JSON.stringify(output)
  const source = useEngine(({ rows }) => rows.runs.filter(isSource).at(-1))

  return (
    <>
      {ranOut && <p className="entry muted small">It ended at its last allowed loop.</p>}
      {typeof output === 'string' ? (
        <section className="entry" aria-label="Result">
          <Markdown text={output} />
        </section>
      ) : (
        <Result run={source ?? { ...run, result: output }} />
      )}
    </>
  )
}
