import { ShieldAlert, TriangleAlert } from 'lucide-react'
import { useEngine } from '../engine/state.ts'
import { withSymbols } from '../ui/wording.ts'

/** Stands above everything else, dialogs included, until the safe state is confirmed. */
export function UnsafeBanner() {
  const text = useEngine((engine) => engine.unsafe)
  if (!text) return null

  return (
    <div className="connection-banner unsafe-banner" role="alert">
      <TriangleAlert />
      <p>
        <strong>The lab is not safe.</strong> {withSymbols(text)} Fiducial keeps trying until it is
        confirmed, or until you set it yourself.
      </p>
    </div>
  )
}

export function InterlockBanner() {
  const text = useEngine((engine) => engine.interlock)
  if (!text) return null

  return (
    <p className="connection-banner" role="alert">
      <ShieldAlert /> {withSymbols(text)}
    </p>
  )
}
