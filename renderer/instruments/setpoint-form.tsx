import { CornerDownLeft, LoaderCircle } from 'lucide-react'
import { type SubmitEvent, useState } from 'react'
import { formatNumber } from '../../common/frames/units.ts'
import type { ParameterDescription } from '../../main/lab/description.ts'
import { useIsLive } from '../engine/state.ts'
import { useManualCall } from '../engine/use-manual-call.ts'
import { useRequest } from '../engine/use-request.ts'
import { parseNumber } from '../ui/number-entry.ts'
import { Problem } from '../ui/problem.tsx'

type Props = { instrument: string; parameter: ParameterDescription }

/** A setpoint, which is sent only by Enter or its button. */
export function SetpointForm({ instrument, parameter }: Props) {
  const [draft, setDraft] = useState('')
  const entry = useRequest()
  const call = useManualCall()
  const live = useIsLive()

  function submit(event: SubmitEvent) {
    event.preventDefault()
    call.dismiss()
    void entry.attempt(async () => {
      const target = parameter.kind === 'number' ? parseNumber(draft, parameter.id) : draft
      setDraft('')
      await call.send(`${instrument}.set`, { [parameter.name]: target })
    })
  }

  function dismiss() {
    entry.dismiss()
    call.dismiss()
  }

  return (
    <>
      <form className="setpoint" onSubmit={submit}>
        <Setpoint parameter={parameter} draft={draft} onChange={setDraft} />
        {(draft !== '' || call.busy) && (
          <button type="submit" aria-label={`Set ${parameter.id}`} disabled={!live || !draft}>
            {draft ? <CornerDownLeft /> : <LoaderCircle />}
          </button>
        )}
      </form>
      {parameter.kind === 'text' && (
        <button
          type="button"
          className="button quiet"
          aria-label={`Clear ${parameter.id}`}
          title="Set it to an empty text"
          disabled={!live}
          onClick={() => call.send(`${instrument}.set`, { [parameter.name]: '' })}
        >
          Clear
        </button>
      )}
      <Problem text={entry.problem ?? call.problem} onDismiss={dismiss} />
    </>
  )
}

type SetpointProps = {
  parameter: ParameterDescription
  draft: string
  onChange(draft: string): void
}

function Setpoint({ parameter, draft, onChange }: SetpointProps) {
  const shared = { className: 'field', 'aria-label': `${parameter.id} setpoint`, value: draft }

  if (parameter.kind === 'choice') {
    return (
      <select {...shared} required onChange={(event) => onChange(event.target.value)}>
        <option value="">set…</option>
        {parameter.choices.map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    )
  }

  const limits = parameter.kind === 'number' ? parameter.limits : null

  // Not type="number", which reads "1,5" by the locale's rules or drops the comma.
  return (
    <input
      {...shared}
      autoComplete="off"
      spellCheck={false}
      placeholder="set…"
      title={limits ? `Limits: ${limits.map(formatNumber).join(' to ')}` : ''}
      onChange={(event) => onChange(event.target.value)}
    />
  )
}
