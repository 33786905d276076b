import './serial-panel.css'
import { X } from 'lucide-react'
import { PortList } from './port-list.tsx'
import { showSerial, useSerialView } from './serial-view.ts'
import { Terminal } from './terminal.tsx'

/** A panel and not a dialog: Esc stays Stop, and the readbacks stay in sight. */
export function SerialPanel() {
  const view = useSerialView((state) => state.view)
  if (!view) return null

  const isTerminal = view.kind === 'terminal'
  const title = isTerminal ? `${view.instrument} terminal` : 'Serial ports'

  return (
    <section className="serial-panel" aria-label={title}>
      <div className="pane-bar">
        <h2 className="truncate grow">{title}</h2>
        <button
          type="button"
          className="button quiet"
          aria-label="Close"
          onClick={() => showSerial(null)}
        >
          <X />
        </button>
      </div>
      {isTerminal ? <Terminal key={view.instrument} instrument={view.instrument} /> : <PortList />}
    </section>
  )
}
