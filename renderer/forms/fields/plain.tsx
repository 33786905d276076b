import type { FieldProps } from '@rjsf/utils'
import type { ChangeEvent } from 'react'
import { presentValue, suggestedEnds } from '../schema/fill.ts'
import { choicesOf, type Draft, hintOf } from '../schema/shape.ts'
import { useField } from './context.ts'
import { TypedEntry } from './typed-entry.tsx'

export function TextField(props: FieldProps) {
  const { schema } = props
  const { value, set, control } = useField(props)
  const shared = {
    ...control,
    autoComplete: 'off',
    placeholder: String(schema.default ?? ''),
    value: String(value ?? ''),
    onChange: (event: ChangeEvent<{ value: string }>) => set(event.target.value || undefined),
  }

  if (hintOf(schema).multiline) return <textarea {...shared} rows={3} />
  return <input {...shared} type={schema.format === 'password' ? 'password' : 'text'} />
}

/** Yes or no. One with no stated default has a third state, in which it isn't sent. */
export function SwitchField(props: FieldProps) {
  const { schema, name, required } = props
  const { state, group, value, set, control } = useField(props)
  if (typeof schema.default !== 'boolean' && !required) {
    return <ChoiceField {...props} schema={{ enum: [true, false] }} />
  }

  function flip(isOn: boolean) {
    if (!hintOf(schema).makesRelative) return set(isOn)
    group.replace({ ...group.value, ...suggestedEnds(group, state, isOn), [name]: isOn })
  }

  return (
    <input
      type="checkbox"
      id={control.id}
      checked={Boolean(value ?? schema.default)}
      onChange={(event) => flip(event.target.checked)}
    />
  )
}

export function ChoiceField(props: FieldProps) {
  const { schema, required } = props
  const { state, subject, value, set, control } = useField(props)
  const choices = choicesOf(schema)
  const present = presentValue(schema, subject, state)
  const usual = schema.default as Draft

  const { blank: none = 'Default' } = hintOf(schema)
  const unset = usual === undefined || usual === null ? none : `Default (${wordFor(usual)})`
  const blank = present === undefined ? unset : `Stays ${wordFor(present)}`

  return (
    <select
      {...control}
      value={value === undefined ? -1 : choices.indexOf(value)}
      onChange={(event) => set(choices[Number(event.target.value)])}
    >
      <option value={-1}>{required ? 'Choose…' : blank}</option>
      {choices.map((choice, index) => (
        <option key={JSON.stringify(choice)} value={index}>
          {wordFor(choice)}
        </option>
      ))}
    </select>
  )
}

export function wordFor(choice: Draft): string {
  if (typeof choice === 'boolean') return choice ? 'Yes' : 'No'
  return typeof choice === 'string' ? choice : JSON.stringify(choice)
}

/** For whatever the schema leaves open. */
export function JsonField(props: FieldProps) {
  const { value, set, control, label } = useField(props)

  function parse(text: string): Draft {
    try {
      return JSON.parse(text)
    } catch {
      throw new Error(`${label}: this is not JSON. Type it like {"gain": 2}, [1, 2] or "text".`)
    }
  }

  return <TypedEntry {...control} placeholder="JSON" value={value} parse={parse} onChange={set} />
}
