import { ChevronDown, ChevronRight, Wrench } from 'lucide-react'
import { useState } from 'react'
import type { InstrumentDescription } from '../../main/lab/description.ts'
import { useCanOperate, useLab } from '../engine/state.ts'
import { showPalette } from '../palette/palette-state.ts'
import { ConnectionState, Reconnect, useTrouble } from './connection.tsx'
import { DetectorRow } from './detector-row.tsx'
import { Handover } from './handover.tsx'
import { ParameterRow } from './parameter-row.tsx'
import { parametersInOrder } from './row-layout.ts'
import { TerminalButton } from './serial-buttons.tsx'

type Props = {
  instrument: InstrumentDescription
  /** The ids that a search has found, which are shown even if the instrument is folded. */
  found?: readonly string[]
  /** The parameters whose jog buttons are out from the start. */
  jogged: readonly string[]
}

export function InstrumentSection({ instrument, found, jogged }: Props) {
  const { name, driver, description, canStop, isReleased, connecting } = instrument
  const isExpected = isReleased || connecting !== null
  const [isFolded, setFolded] = useState(false)
  const [showsDetails, setShowsDetails] = useState(false)
  const trouble = useTrouble(instrument)
  const isShown = ({ id }: { id: string }) => found?.includes(id) ?? !isFolded

  return (
    <section className="instrument" aria-label={name} hidden={found?.length === 0}>
      <div className="pane-bar">
        <h2 className="grow">
          <button
            type="button"
            className="row"
            title={`${name} (${driver})`}
            aria-expanded={!isFolded}
            onClick={() => setFolded(!isFolded)}
          >
            {isFolded ? <ChevronRight /> : <ChevronDown />}
            <span className="truncate">{name}</span>
          </button>
        </h2>
        <button
          type="button"
          className="button quiet"
          title={`The connection to ${name}`}
          aria-expanded={showsDetails}
          onClick={() => setShowsDetails(!showsDetails)}
        >
          <ConnectionState instrument={instrument} trouble={trouble} />
        </button>
        <ToolButtons instrument={name} />
      </div>

      {(showsDetails || (trouble && !isFolded)) && (
        <div className="parameter connection stack small">
          {showsDetails && (
            <p className="muted">
              {driver}: {description}
            </p>
          )}
          {trouble && (
            <p className={isExpected ? 'muted' : 'offline'} role="status">
              {trouble}
            </p>
          )}
          <div className="row connection-buttons">
            <Reconnect instrument={instrument} />
            <Handover instrument={name} isReleased={isReleased} isOffered={showsDetails} />
          </div>
        </div>
      )}

      {parametersInOrder(instrument).map((parameter) => (
        <ParameterRow
          key={parameter.id}
          instrument={instrument}
          parameter={parameter}
          hidden={!isShown(parameter)}
          isTroubleSaid={trouble !== undefined}
          startsOpen={jogged.includes(parameter.id)}
        />
      ))}

      {instrument.detectors.filter(isShown).map((detector) => (
        <DetectorRow key={detector.id} instrument={instrument} detector={detector} />
      ))}

      {!canStop && !trouble && !isFolded && (
        <p className="parameter muted small">Stop cannot halt this instrument.</p>
      )}
    </section>
  )
}

function ToolButtons({ instrument }: { instrument: string }) {
  const hasTools = useLab().tools.some(({ name }) => name.startsWith(`${instrument}.`))
  if (!useCanOperate() || !hasTools) return null

  return (
    <>
      <TerminalButton instrument={instrument} />
      <button
        type="button"
        className="button quiet"
        title="Tools"
        aria-label={`${instrument} tools`}
        onClick={() => showPalette({ kind: 'forms', instrument })}
      >
        <Wrench />
      </button>
    </>
  )
}
