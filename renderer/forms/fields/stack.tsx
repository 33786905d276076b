import type { FieldProps } from '@rjsf/utils'
import { type ReactNode, useState } from 'react'
import { asObject, type JsonObject } from '../../../common/json.ts'
import { parseNumber } from '../../ui/number-entry.ts'
import { Segmented } from '../../ui/segmented.tsx'
import { axisTitle } from '../../ui/wording.ts'
import { nearestValue } from '../schema/places.ts'
import type { Draft } from '../schema/shape.ts'
import { endsOf, stepOf, withEndAt, withStep } from '../schema/stack.ts'
import { namesFor, parameterOf, presentReading } from '../schema/subject.ts'
import { parseNumbers } from '../schema/typed-lists.ts'
import { isMistaken, useField } from './context.ts'
import { TypedEntry } from './typed-entry.tsx'

const SPACINGS = ['even', 'listed'] as const

export function StackField(props: FieldProps) {
  const { state, subject, value, set, control } = useField(props)
  const stack = asObject(value)
  const { range, points, values, ...rest } = stack
  const [spacing, setSpacing] = useState<(typeof SPACINGS)[number]>(values ? 'listed' : 'even')
  const id = String(stack.parameter)

  function respace(next: typeof spacing) {
    setSpacing(next)
    set(rest)
  }

  return (
    <div className="z-stack">
      <div className="row">
        <select
          {...control}
          aria-label="Z-stack parameter"
          value={id}
          onChange={({ target }) => set({ parameter: target.value })}
        >
          {[...new Set([...namesFor('focus', subject, state), id])].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <select
          className="field"
          aria-label="Z-stack is measured"
          value={stack.absolute ? 'absolute' : ''}
          onChange={({ target }) => set({ ...stack, absolute: target.value ? true : undefined })}
        >
          <option value="">Relative to the focus</option>
          <option value="absolute">Absolute</option>
        </select>
        <Segmented label="Spacing" options={SPACINGS} value={spacing} onChange={respace} />
      </div>
      {spacing === 'even' ? <EvenPlanes {...props} /> : <ListedPlanes {...props} />}
    </div>
  )
}

function useStack(props: FieldProps) {
  const field = useField(props)
  const stack = asObject(field.value)
  const parameter = parameterOf(field.state, String(stack.parameter))
  const unit = parameter?.kind === 'number' ? parameter.unit : ''

  const controlOf = (key: string, label: string) => ({
    id: `${field.control.id}_${label}`,
    className: 'field',
    'aria-label': label,
    'aria-invalid': isMistaken(props, key),
  })
  return { ...field, stack, unit, controlOf }
}

function EvenPlanes(props: FieldProps) {
  const { state, subject, group, stack, unit, set, controlOf } = useStack(props)
  const ends = endsOf(stack)
  const id = String(stack.parameter)
  const at = presentReading(state, id)

  // A step that was typed holds while the ends change, until a count of planes is typed.
  const [step, setStep] = useState<number>()
  const stepped = (next: JsonObject) => (step === undefined ? next : withStep(next, step))

  // On the way to "0.25" the step is 0.2, which must not bring the top down for good.
  const [beforeStep, setBeforeStep] = useState<JsonObject>()

  function typeStep(typed: Draft) {
    setBeforeStep(beforeStep ?? stack)
    setStep(typeof typed === 'number' ? typed : undefined)
    set(withStep(beforeStep ?? stack, Number(typed)))
  }

  function typeEnd(end: 0 | 1, typed: Draft) {
    const next = { ...stack, range: ends.with(end, typed ?? null) }
    set({ ...next, points: stepped(next).points })
  }

  function takeEnd(end: 0 | 1) {
    const { sites } = group.value
    const focus = nearestValue(Array.isArray(sites) ? sites : [], id, subject, state)
    set(stepped(withEndAt(stack, end, Number(at), focus)))
  }

  const entry = (key: string, label: string) => ({
    ...controlOf(key, label),
    parse: (text: string) => parseNumber(text, label),
  })

  const end = (index: 0 | 1, label: string) => (
    <Titled title={axisTitle(label, unit)}>
      <TypedEntry
        {...entry('range', label)}
        value={ends[index]}
        onChange={(typed) => typeEnd(index, typed)}
        onBlur={() => set(stepped(stack))}
      />
      <button
        type="button"
        className="button"
        aria-label={`${label} here`}
        title="Where the focus is now"
        disabled={typeof at !== 'number'}
        onClick={() => takeEnd(index)}
      >
        Here
      </button>
    </Titled>
  )

  return (
    <div className="z-planes">
      {end(0, 'Bottom')}
      {end(1, 'Top')}
      <Titled title={axisTitle('Step', unit)}>
        <TypedEntry
          {...entry('step', 'Step')}
          value={beforeStep ? step : (stepOf(stack) ?? step)}
          onChange={typeStep}
          onBlur={() => setBeforeStep(undefined)}
        />
      </Titled>
      <Titled title="Planes">
        <TypedEntry
          {...entry('points', 'Planes')}
          value={stack.points}
          onChange={(points) => {
            setStep(undefined)
            set({ ...stack, points })
          }}
        />
      </Titled>
    </div>
  )
}

function ListedPlanes(props: FieldProps) {
  const { stack, unit, set, controlOf } = useStack(props)

  return (
    <Titled title={axisTitle('Planes, in order', unit)}>
      <TypedEntry
        {...controlOf('values', 'Planes')}
        value={stack.values}
        format={(planes) => [planes].flat().join(', ')}
        parse={(text) => parseNumbers(text, 'Planes')}
        onChange={(values) => set({ ...stack, values })}
      />
    </Titled>
  )
}

function Titled({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div>
      <span className="muted small" aria-hidden>
        {title}
      </span>
      <div className="row">{children}</div>
    </div>
  )
}
