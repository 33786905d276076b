import './call-entry.css'
import { ChevronRight } from 'lucide-react'
import { useState } from 'react'
import { asObject, valueAt } from '../../common/json.ts'
import { codeOf } from '../../common/text/code-call.ts'
import type { Authority, Call } from '../../main/store/records.ts'
import { CodeAndOutput } from '../code/code.tsx'
import { useEngine } from '../engine/state.ts'
import { SpectrumButton } from '../plots/spectrum-plot.tsx'
import { useScreen } from '../screen.ts'
import { Status } from '../ui/status.tsx'
import { moment, withSymbols } from '../ui/wording.ts'
import { Thumbnails } from '../viewer/thumbnail.tsx'

const authorities: Record<Authority, string> = {
  operator: 'sent on your word',
  policy: 'allowed by the lab’s rules',
  grant: 'within a grant',
  approval: 'approved by you',
}

/** A call as a sentence and an outcome, with its JSON one click away. */
export function CallEntry({ call, expanded = false }: { call: Call; expanded?: boolean }) {
  const isSought = useScreen(({ sought }) => sought?.call === call.id)
  const [chosen, setOpen] = useState<boolean>()
  const open = chosen ?? (expanded || isSought)
  const code = codeOf(call)
  const fraction = useEngine(({ progress }) => progress?.call === call.id && progress.fraction)

  return (
    <article className="entry call" aria-label="Call" aria-current={isSought || undefined}>
      <button
        type="button"
        className="call-line"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <ChevronRight />
        <span className="figures grow">
          {withSymbols(call.summary)}
          {call.edited && <span className="muted"> (edited)</span>}
        </span>
        <Status status={call.status} />
      </button>

      <div className="call-body stack">
        {call.status === 'started' && fraction !== false && <progress value={fraction} />}
        {code && <CodeAndOutput call={call} code={code} isWhole={open} />}
        {!code && call.reason && <p className="muted small">{withSymbols(call.reason)}</p>}
        <Thumbnails frames={call.frames} />
        <Spectra call={call} />
        {open && <CallDetails call={call} />}
      </div>
    </article>
  )
}

/** Those of a workflow are in its plot. */
function Spectra({ call: { tool, askedBy, result } }: { call: Call }) {
  if (askedBy === 'workflow' || !tool.endsWith('.count')) return null

  return Object.entries(asObject(valueAt(result, 'spectrumIds'))).map(([name, id]) => (
    <SpectrumButton key={name} id={Number(id)} source={tool.replace(/count$/, name)} />
  ))
}

function CallDetails({ call }: { call: Call }) {
  const { tool, asked, sent, result } = call
  const facts = [moment(call.at), `asked by the ${call.askedBy}`]
  if (call.authority) facts.push(authorities[call.authority])

  return (
    <>
      <p className="muted small">{facts.join(' · ')}</p>
      <pre>{JSON.stringify({ tool, result, asked, sent }, null, 2)}</pre>
    </>
  )
}
