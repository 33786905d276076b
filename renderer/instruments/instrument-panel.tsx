import './instrument-panel.css'
import { useState } from 'react'
import type { InstrumentDescription } from '../../main/lab/description.ts'
import { useCanOperate, useLab } from '../engine/state.ts'
import { InstrumentLog } from './instrument-log.tsx'
import { InstrumentSection } from './instrument-section.tsx'
import { PortsButton } from './serial-buttons.tsx'

/** With more rows than this, the panel has a search field, and starts with no jog buttons out. */
const FEW_ROWS = 12

export function InstrumentPanel() {
  const { instruments } = useLab()
  const canOperate = useCanOperate()
  const [typed, setTyped] = useState('')

  const isLarge = instruments.flatMap(idsOf).length > FEW_ROWS
  const sought = isLarge ? typed.trim().toLowerCase() : ''
  const foundIn = (instrument: InstrumentDescription) =>
    sought ? idsOf(instrument).filter((id) => id.toLowerCase().includes(sought)) : undefined
  const jogged = isLarge
    ? []
    : instruments.flatMap(({ imager }) => Object.values(imager?.axes ?? {}))

  return (
    <div className="instruments">
      {isLarge && (
        <input
          className="field parameter-search"
          aria-label="Find a parameter"
          placeholder="Find a parameter"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}

      <div className="instrument-list">
        {instruments.length === 0 && (
          <p className="pane-bar muted">No instruments. Add one under Setup.</p>
        )}
        {sought && instruments.every((each) => foundIn(each)?.length === 0) && (
          <p className="parameter muted">No parameter has that name.</p>
        )}
        {instruments.map((each) => (
          <InstrumentSection
            key={each.name}
            instrument={each}
            found={foundIn(each)}
            jogged={jogged}
          />
        ))}
      </div>

      <div className="instruments-foot">
        <InstrumentLog />
        {canOperate && <PortsButton />}
      </div>
    </div>
  )
}

function idsOf({ parameters, detectors }: InstrumentDescription): string[] {
  return [...parameters, ...detectors].map(({ id }) => id)
}
