import { type ReactNode, type SubmitEvent, useState } from 'react'
import { isJsonObject } from '../../common/json.ts'
import type { Run } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { useLatestCall } from '../engine/use-manual-call.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { Hits } from './hits.tsx'

/** Shows its children until there is a search to show. */
export function DocumentSearch({ children }: { children: ReactNode }) {
  const [query, setQuery] = useState('')
  const [run, setRun] = useState<Run>()
  const { attempt, problem } = useRequest()
  const call = useLatestCall(run?.id)

  function type(text: string) {
    setQuery(text)
    if (!text) setRun(undefined)
  }

  function submit(event: SubmitEvent) {
    event.preventDefault()
    void attempt(async () => setRun(await api.call({ tool: 'documents.search', input: { query } })))
  }

  return (
    <form className="stack" onSubmit={submit}>
      <div className="row">
        <input
          className="field"
          aria-label="Search the documents"
          placeholder="Search the documents"
          required
          value={query}
          onChange={(event) => type(event.target.value)}
        />
        <button type="submit" className="button">
          Search
        </button>
      </div>
      <Problem text={problem ?? call?.reason} />
      {run && !call && <p className="muted small">Searching…</p>}
      {call && isJsonObject(call.result) && <Hits result={call.result} />}
      {!run && children}
    </form>
  )
}
