import type { FieldProps } from '@rjsf/utils'
import { useState } from 'react'
import { displayUnit, formatNumber } from '../../../common/frames/units.ts'
import { parseNumber } from '../../ui/number-entry.ts'
import { quantity } from '../../ui/wording.ts'
import { limitsOf, presentValue } from '../schema/fill.ts'
import { type Draft, hintOf } from '../schema/shape.ts'
import { unitOf } from '../schema/subject.ts'
import { useField } from './context.ts'
import { TypedEntry } from './typed-entry.tsx'

const SECONDS = { s: 1, min: 60, h: 3600 }

type TimeUnit = keyof typeof SECONDS

/** A blank one shows, in grey, the value that holds if it stays blank. */
export function NumberField(props: FieldProps) {
  const { schema, required } = props
  const { state, subject, group, value, set, control, label } = useField(props)
  const unit = unitOf(schema, subject, state)
  const standing = schema.default ?? presentValue(schema, subject, state, group.value)
  const { ofParameter } = hintOf(schema)
  const limits = ofParameter !== 'distance' && limitsOf(schema, subject, state)
  if (hintOf(schema).unit === 'min' && schema.default === undefined)
    return <MinutesField {...props} />

  return (
    <div className="number-entry">
      <TypedEntry
        {...control}
        placeholder={typeof standing === 'number' && !required ? formatNumber(standing) : ''}
        title={limits ? describeLimits(limits, unit) : undefined}
        value={value}
        parse={(text) => parseNumber(text, label)}
        onChange={set}
      />
      <span className="muted">{displayUnit(unit)}</span>
      {limits && ofParameter === 'high' && <Limits text={describeLimits(limits, unit)} />}
    </div>
  )
}

/** Minutes, which may be typed as seconds or hours. */
function MinutesField(props: FieldProps) {
  const { value, set, control, label } = useField(props)
  const [unit, setUnit] = useState<TimeUnit>(typeof value === 'number' && value < 1 ? 's' : 'min')
  const typed =
    typeof value === 'number' ? Number(((value * 60) / SECONDS[unit]).toPrecision(12)) : value

  function change(amount: Draft, next: TimeUnit) {
    setUnit(next)
    set(typeof amount === 'number' ? (amount * SECONDS[next]) / 60 : undefined)
  }

  return (
    <div className="number-entry">
      <TypedEntry
        {...control}
        value={typed}
        parse={(text) => parseNumber(text, label)}
        onChange={(amount) => change(amount, unit)}
      />
      <select
        className="field"
        aria-label={`${label}: unit`}
        value={unit}
        onChange={({ target }) => change(typed, target.value as TimeUnit)}
      >
        {Object.keys(SECONDS).map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
    </div>
  )
}

export function RangeField(props: FieldProps) {
  const { schema } = props
  const { state, subject, value, set, control, label } = useField(props)
  const ends = Array.isArray(value) ? value : [null, null]
  const unit = unitOf(schema, subject, state)
  const limits = limitsOf(schema, subject, state)

  const end = (index: number, word: string) => (
    <TypedEntry
      {...control}
      id={index === 0 ? control.id : undefined}
      aria-label={`${label} ${word}`}
      value={ends[index]}
      parse={(text) => parseNumber(text, label)}
      onChange={(typed) => {
        const changed = ends.with(index, typed ?? null)
        set(changed.every((each) => each === null) && !props.required ? undefined : changed)
      }}
    />
  )

  return (
    <div className="number-entry">
      {end(0, 'from')}
      <span className="muted">to</span>
      {end(1, 'to')}
      <span className="muted">{displayUnit(unit)}</span>
      {limits && <Limits text={describeLimits(limits, unit)} />}
    </div>
  )
}

function Limits({ text }: { text: string }) {
  return <span className="limits muted small">{text}</span>
}

function describeLimits([low, high]: readonly [number, number], unit: string): string {
  return `Limits: ${formatNumber(low)} to ${quantity(high, unit)}`
}
