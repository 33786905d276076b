import { useId, useState } from 'react'
import { type Json, type JsonObject, valueAt } from '../../common/json.ts'
import type { Run } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { withSymbols } from '../ui/wording.ts'

const MOST_SUGGESTED = 200

export function hasSites({ presentation }: Run): boolean {
  return presentation.frames?.axes?.includes('site') === true
}

/** Moves or drops a site of a run that has halted. */
export function SiteChanges({ run }: { run: Run }) {
  const { attempt, pending, problem, dismiss } = useRequest()
  const [site, setSite] = useState('')
  const [takesFocus, setTakesFocus] = useState(true)
  const [done, setDone] = useState('')
  const list = useId()

  function button(label: string, change: JsonObject) {
    async function send() {
      setDone('')
      const { body } = await api.amend({ run: run.id, change: { site, ...change } })
      if (body.role === 'notice') setDone(body.text)
    }
    return (
      <button
        type="button"
        className="button"
        disabled={pending || !site.trim()}
        onClick={() => attempt(send)}
      >
        {label}
      </button>
    )
  }

  return (
    <details className="site-changes">
      <summary>Move or drop a site</summary>
      <div className="stack">
        <div className="row">
          <input
            className="field"
            aria-label="Site"
            placeholder="Name or number"
            list={list}
            value={site}
            onChange={(event) => setSite(event.target.value)}
          />
          <datalist id={list}>
            {namesIn(run.input).map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          {button('Drop', { drop: true })}
          {button('Bring back', { drop: false })}
        </div>
        <div className="row">
          {button('Move it to where the stage is', { here: true, keepFocus: !takesFocus })}
          <label className="row">
            <input
              type="checkbox"
              checked={takesFocus}
              onChange={() => setTakesFocus(!takesFocus)}
            />
            Focus too
          </label>
        </div>
        <p className="muted small" role="status">
          {withSymbols(done)} A change counts from that site's next visit.
        </p>
        <Problem text={problem} onDismiss={dismiss} />
      </div>
    </details>
  )
}

function namesIn(input: Json): string[] {
  const sites = valueAt(input, 'sites')
  const listed = Array.isArray(sites) ? sites.slice(0, MOST_SUGGESTED) : []
  return listed.map((site, index) => String(valueAt(site, 'name') ?? index + 1))
}
