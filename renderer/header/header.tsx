import './header.css'
import { Eye, FlaskConical, Lock } from 'lucide-react'
import { simulationLabel } from '../../common/text/simulation-label.ts'
import { useCanOperate, useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import mark from '../mark.svg'
import { PaletteButtons } from '../palette/palette.tsx'
import { ExperimentName } from '../setup/experiment-name.tsx'
import { SetupButton } from '../setup/setup-button.tsx'
import { Problem } from '../ui/problem.tsx'
import { LiveKey } from '../viewer/live/live-controls.tsx'
import { Activity } from './activity.tsx'
import { Brakes } from './brakes.tsx'
import { ShareButton } from './share.tsx'

export function Header() {
  const lab = useLab()
  const stopping = useRequest()
  const pausing = useRequest()
  const canOperate = useCanOperate()

  return (
    <header>
      <div className="header">
        <div className="identity">
          <img src={mark} alt="" width={18} height={18} />
          <h1>Fiducial</h1>
          <span className="muted truncate" title={lab.file ?? 'The built-in lab'}>
            {lab.name}
          </span>
          <ExperimentName />
          <SimulationBadge />
          {!canOperate && (
            <span className="badge tone-quiet">
              <Eye /> View only
            </span>
          )}
          {lab.readOnly && (
            <span className="badge tone-quiet">
              <Lock /> Read-only
            </span>
          )}
        </div>

        <Activity />

        <div className="row header-tools">
          <PaletteButtons />
          {canOperate && <ShareButton />}
          {canOperate && <SetupButton />}
        </div>
        {canOperate && <LiveKey />}
        {canOperate && <Brakes stopping={stopping} pausing={pausing} />}
      </div>

      <Problem text={stopping.problem} onDismiss={stopping.dismiss} />
      <Problem text={pausing.problem} onDismiss={pausing.dismiss} />
    </header>
  )
}

function SimulationBadge() {
  const { instruments } = useLab()
  const label = simulationLabel(instruments)
  if (!label) return null

  if (instruments.every(({ simulated }) => simulated)) {
    return (
      <span className="badge simulated">
        <FlaskConical /> {label}
      </span>
    )
  }
  return (
    <span className="muted small truncate" title={`${label} (simulated)`}>
      {label}
    </span>
  )
}
