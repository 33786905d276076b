import './welcome.css'
import {
  Activity,
  Aperture,
  Camera,
  Crosshair,
  Focus,
  LoaderCircle,
  type LucideIcon,
  ZoomIn,
} from 'lucide-react'
import { api } from '../engine/api.ts'
import { useCanOperate, useLab } from '../engine/state.ts'
import { useManualCall } from '../engine/use-manual-call.ts'
import { useRequest } from '../engine/use-request.ts'
import { showFrame, showRun } from '../screen.ts'
import { OtherLabs } from '../setup/other-labs.tsx'
import { Problem } from '../ui/problem.tsx'
import { type Suggestion, suggestionsFor } from './suggestions.ts'

const icons: Record<Suggestion['id'], LucideIcon> = {
  acquire: Camera,
  autofocus: Aperture,
  zoom: ZoomIn,
  line: Activity,
  focus: Focus,
  find: Crosshair,
}

export function Welcome() {
  const suggestions = suggestionsFor(useLab())
  if (!useCanOperate()) return <NothingToWatch />

  return (
    <section className="welcome" aria-label="Things to try">
      <h2>{suggestions.length > 0 ? 'Try the simulated microscope' : 'Start a run'}</h2>
      <p className="muted">
        {suggestions.length > 0
          ? 'It behaves like a real one, and nothing here can harm it.'
          : 'State a goal below, or type /help to see the tools and workflows of this lab.'}
      </p>

      <ul className="stack">
        {suggestions.map((suggestion) => (
          <SuggestionItem key={suggestion.id} suggestion={suggestion} />
        ))}
      </ul>
      <OtherLabs />
    </section>
  )
}

function NothingToWatch() {
  return (
    <section className="welcome">
      <h2>No run on screen</h2>
      <p className="muted">
        The next run will show here. Earlier ones are in the list on the left.
      </p>
    </section>
  )
}

function SuggestionItem({ suggestion }: { suggestion: Suggestion }) {
  const call = useManualCall()
  const start = useRequest()
  const busy = call.busy || start.pending
  const Icon = busy ? LoaderCircle : icons[suggestion.id]

  function tryIt() {
    if (busy) return
    showFrame(null)
    if ('tool' in suggestion) return call.send(suggestion.tool, suggestion.input)

    const { workflow, input } = suggestion
    return start.attempt(async () => showRun((await api.start({ workflow, input })).id))
  }

  return (
    <li className="stack">
      <button type="button" className="suggestion" aria-disabled={busy} onClick={tryIt}>
        <Icon />
        <span>{suggestion.title}</span>
        <span className="muted small">{suggestion.detail}</span>
      </button>
      <Problem text={call.problem ?? start.problem} />
    </li>
  )
}
