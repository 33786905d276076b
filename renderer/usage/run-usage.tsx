import './usage.css'
import { formatCost, formatCount, formatTotalCost } from '../../common/text/usage-text.ts'
import type { ModelUse } from '../../main/store/model-records.ts'
import type { Run } from '../../main/store/records.ts'

/** What a run and its children have spent on models: one line, which opens into a table. */
export function RunUsage({ run }: { run: Run }) {
  const uses = run.usage?.models ?? []
  if (uses.length === 0) return null

  const tokens = uses.reduce((sum, { input, output }) => sum + input + output, 0)
  const isEstimated = uses.some(({ estimated }) => estimated)
  const costs = uses.map(({ cost }) => cost)

  return (
    <details className="run-usage small figures" aria-label="Use of models">
      <summary className="muted">
        {isEstimated && 'about '}
        {formatCount(tokens)} tokens · {formatTotalCost(costs)}
      </summary>
      <table>
        <thead className="muted">
          <tr>
            <th scope="col">Model</th>
            <th scope="col">Calls</th>
            <th scope="col">Tokens in</th>
            <th scope="col">Out</th>
            <th scope="col">Cost</th>
          </tr>
        </thead>
        <tbody>
          {uses.map((use) => (
            <UseRow key={`${use.provider} ${use.model}`} use={use} />
          ))}
        </tbody>
      </table>
      {isEstimated && <p className="muted">A server counted no tokens, so they are estimated.</p>}
      {costs.includes(null) && (
        <p className="muted">
          To see a model's cost, give it a <code>price</code> in the lab file.
        </p>
      )}
    </details>
  )
}

function UseRow({ use }: { use: ModelUse }) {
  return (
    <tr>
      <th scope="row">
        {use.model}
        <div className="muted">{use.provider}</div>
      </th>
      <td>{formatCount(use.calls)}</td>
      <td>
        {formatCount(use.input)}
        {use.cacheRead > 0 && <div className="muted">{formatCount(use.cacheRead)} cached</div>}
      </td>
      <td>{formatCount(use.output)}</td>
      <td>{use.cost === null ? 'unknown' : formatCost(use.cost)}</td>
    </tr>
  )
}
