import { ChevronDown, ChevronRight } from 'lucide-react'
import { useId, useState } from 'react'
import { displayUnit, formatNumber } from '../../common/frames/units.ts'
import type { ParameterDescription } from '../../main/lab/description.ts'
import type { Readbacks } from '../../main/tasks/live-events.ts'
import { readbackText } from '../instruments/readback-text.ts'
import { isShutter, type Rule } from './picks.ts'
import { LimitsFromHere, SafeValueInput } from './rule-inputs.tsx'

type Props = {
  parameter: ParameterDescription
  reading: Readbacks[string] | undefined
  rule: Rule
  onChange(rule: Rule): void
}

/** A parameter with its present value. Its name opens its limits, safe value and unit. */
export function FoundParameter(props: Props) {
  const { parameter, reading, rule } = props
  const { name, description, writable } = parameter
  const [isOpen, setOpen] = useState(isShutter(parameter))
  const unit = parameter.kind === 'number' ? displayUnit(rule.unit || parameter.unit) : ''
  const error = reading && 'error' in reading ? reading.error : undefined

  return (
    <li className="found-row" aria-label={name}>
      <button
        type="button"
        className="row"
        title={`${name}: ${description}`}
        disabled={!writable && !takesUnit(props)}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {isOpen ? <ChevronDown /> : <ChevronRight />}
        <span className="truncate">{name}</span>
      </button>
      <output className="figures truncate" aria-label={`${name} now`} aria-live="off" title={error}>
        {reading && 'value' in reading ? readbackText(reading.value, parameter) : '—'}{' '}
        <span className="muted">{unit}</span>
      </output>
      <span className="muted small truncate">{error ?? standingOf(parameter, rule)}</span>
      {isOpen && <RuleInputs {...props} />}
    </li>
  )
}

/** Only where the library tells none. A unit of its own would be relabelled, and not converted. */
function takesUnit({ parameter, rule }: Props): boolean {
  return parameter.kind === 'number' && (parameter.unit === '' || rule.unit !== '')
}

function RuleInputs(props: Props) {
  const { parameter, reading, rule, onChange } = props
  const hasLimits = parameter.writable && parameter.kind === 'number'
  const [hasUnit] = useState(takesUnit(props))
  const id = useId()

  const input = (label: string, key: keyof Rule) => (
    <label>
      {label}
      <input
        className="field"
        autoComplete="off"
        value={rule[key]}
        onChange={(event) => onChange({ ...rule, [key]: event.target.value })}
      />
    </label>
  )

  return (
    <div className="found-rule small">
      <div className="row">
        {hasLimits && input('Low', 'low')}
        {hasLimits && input('High', 'high')}
        {parameter.writable && (
          <label htmlFor={id}>
            Safe value
            <SafeValueInput
              {...{ id, parameter }}
              value={rule.safe}
              onChange={(safe) => onChange({ ...rule, safe })}
            />
          </label>
        )}
        {hasUnit && input('Unit', 'unit')}
        {!hasLimits && parameter.writable && (
          <span className="muted">Set on Stop, and when the lab is left alone.</span>
        )}
      </div>
      {hasLimits && (
        <LimitsFromHere
          {...{ parameter, reading }}
          onChange={(ends) => onChange({ ...rule, ...ends })}
        />
      )}
    </div>
  )
}

function standingOf(parameter: ParameterDescription, { low, high, safe }: Rule): string {
  const safety = safe && ` · safe at ${safe}`
  if (!parameter.writable) return 'read-only'
  if (parameter.kind === 'choice') return parameter.choices.join(', ')
  if (parameter.kind !== 'number') return `text${safety}`

  const ends = low || high ? [low, high] : parameter.limits?.map((end) => formatNumber(end))
  return `${ends?.join(' to ') ?? 'no limits'}${safety}`
}
