/** The controls for a parameter's limits and for its safe value. */
import { useState } from 'react'
import { displayUnit, withoutNoise } from '../../common/frames/units.ts'
import type { ParameterDescription } from '../../main/lab/description.ts'
import type { Readbacks } from '../../main/tasks/live-events.ts'
import { parseNumber } from '../ui/number-entry.ts'

type Ends = { readonly low: string; readonly high: string }

type HereProps = {
  parameter: ParameterDescription
  reading: Readbacks[string] | undefined
  onChange(ends: Partial<Ends>): void
}

/** Takes an end, or both, from where the parameter is now. */
export function LimitsFromHere({ parameter, reading, onChange }: HereProps) {
  const [reach, setReach] = useState('')
  const isGood = reading && 'value' in reading && reading.quality === 'good'
  // The readback's usual rounding could leave the stage just outside its new limit.
  const here = isGood ? String(Number(Number(reading.value).toPrecision(10))) : undefined
  const distance = distanceOf(reach)

  function around() {
    const [centre, half] = [Number(here), distance ?? 0]
    const at = (end: number) => String(withoutNoise(end, Math.abs(centre) + half))
    onChange({ low: at(centre - half), high: at(centre + half) })
  }

  const button = (label: string, isReady: boolean, onClick: () => void) => (
    <button type="button" className="button" disabled={!isReady} onClick={onClick}>
      {label}
    </button>
  )

  return (
    <div className="row from-here">
      {button('Low is here', isGood === true, () => onChange({ low: here }))}
      {button('High is here', isGood === true, () => onChange({ high: here }))}
      {button('Here ±', isGood === true && distance !== undefined, around)}
      <input
        className="field"
        aria-label="Distance to each side"
        placeholder={parameter.kind === 'number' ? displayUnit(parameter.unit) : ''}
        value={reach}
        onChange={(event) => setReach(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter') return
          event.preventDefault()
          if (isGood && distance !== undefined) around()
        }}
      />
    </div>
  )
}

function distanceOf(text: string): number | undefined {
  try {
    return Math.abs(parseNumber(text, ''))
  } catch {
    return undefined
  }
}

type SafeProps = {
  id: string
  parameter: ParameterDescription
  value: string
  onChange(value: string): void
}

export function SafeValueInput({ id, parameter, value, onChange }: SafeProps) {
  const shared = { id, className: 'field', value }
  if (parameter.kind !== 'choice') {
    return (
      <input
        {...shared}
        placeholder="None"
        autoComplete="off"
        onChange={(event) => onChange(event.target.value)}
      />
    )
  }

  return (
    <select {...shared} onChange={(event) => onChange(event.target.value)}>
      <option value="">None</option>
      {[...new Set([...parameter.choices, value])].filter(Boolean).map((choice) => (
        <option key={choice} value={choice}>
          {choice}
        </option>
      ))}
    </select>
  )
}
