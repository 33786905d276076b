import type { JsonObject } from '../../common/json.ts'
import type { Hits as Found } from '../../main/assistant/knowledge/documents/documents.ts'
import { Warnings } from './warnings.tsx'

/** The result of `documents.search`. */
export function Hits({ result }: { result: JsonObject }) {
  const { hits = [], warnings = [] } = result as Partial<Found>

  return (
    <section className="stack" aria-label="Passages">
      <Warnings texts={warnings} />
      {hits.length === 0 && <p className="muted">No passage matches. Try other words.</p>}
      {hits.map(({ cite, text }) => (
        <article key={cite + text} className="passage">
          <b>{cite}</b>
          <p>{text}</p>
        </article>
      ))}
    </section>
  )
}
