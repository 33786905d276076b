import { ChartLine, ChevronDown, ChevronRight } from 'lucide-react'
import { useState } from 'react'
import type { InstrumentDescription, ParameterDescription } from '../../main/lab/description.ts'
import { useCanOperate, useIsLive } from '../engine/state.ts'
import { hideStripChart, showStripChart, useStripCharts } from '../plots/strip-chart-state.ts'
import { Jog } from './jog.tsx'
import { Readback } from './readback.tsx'
import { isLong } from './row-layout.ts'
import { SetpointForm } from './setpoint-form.tsx'

type Props = {
  instrument: InstrumentDescription
  parameter: ParameterDescription
  hidden: boolean
  isTroubleSaid: boolean
  startsOpen: boolean
}

/** A readback and its setpoint. The name of a number that can be set opens its jog buttons. */
export function ParameterRow({ instrument, parameter, hidden, isTroubleSaid, startsOpen }: Props) {
  const [isOpen, setOpen] = useState(startsOpen)
  const canSet = useCanOperate() && parameter.writable
  const disabled = !useIsLive() || instrument.offline !== null
  const isNumber = parameter.kind === 'number'
  const choices = parameter.kind === 'choice' ? parameter.choices : undefined
  const title = `${parameter.name}: ${parameter.description}`

  return (
    <div
      className="parameter parameter-row"
      data-kind={parameter.kind}
      data-long={isLong(parameter.name, choices) || undefined}
      hidden={hidden}
    >
      {canSet && isNumber ? (
        <button
          type="button"
          className="name muted row"
          title={title}
          aria-label={`${parameter.id} controls`}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          {isOpen ? <ChevronDown /> : <ChevronRight />}
          <span className="truncate">{parameter.name}</span>
        </button>
      ) : (
        <span className="name muted truncate" title={title}>
          {parameter.name}
        </span>
      )}
      <Readback parameter={parameter} isTroubleSaid={isTroubleSaid} />

      {canSet && <SetpointForm instrument={instrument.name} parameter={parameter} />}
      {!canSet && isNumber && <ChartButton parameter={parameter.id} />}
      {canSet && isNumber && (
        <Jog
          instrument={instrument.name}
          parameter={parameter}
          disabled={disabled}
          hidden={!isOpen}
        >
          <ChartButton parameter={parameter.id} />
        </Jog>
      )}
    </div>
  )
}

function ChartButton({ parameter }: { parameter: string }) {
  const isShown = useStripCharts(({ parameters }) => parameters.includes(parameter))

  return (
    <button
      type="button"
      className="button quiet chart-button"
      title="Strip chart"
      aria-label={`Chart ${parameter}`}
      aria-pressed={isShown}
      onClick={() => (isShown ? hideStripChart : showStripChart)(parameter)}
    >
      <ChartLine />
    </button>
  )
}
