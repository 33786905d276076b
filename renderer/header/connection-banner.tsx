import { Unplug } from 'lucide-react'
import { useEngine } from '../engine/state.ts'

const advice = {
  lost:
    'The engine is out of reach. Readbacks are not live, and Stop cannot reach the instruments from here. Trying again… ' +
    'If Fiducial was restarted, its port may have changed: open the address that it printed.',
  refused:
    'The engine no longer accepts this page, so readbacks are not live and Stop cannot work here. ' +
    'Open the address that it printed when it started.',
}

export function ConnectionBanner() {
  const connection = useEngine((engine) => engine.connection)
  if (connection === 'live' || connection === 'reopening') return null
  if (connection === 'connecting') return <p className="connecting muted">Connecting…</p>

  return (
    <p className="connection-banner" role="alert">
      <Unplug /> {advice[connection]}
    </p>
  )
}
