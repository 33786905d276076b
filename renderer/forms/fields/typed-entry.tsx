import { type ComponentProps, useState } from 'react'
import { messageOf } from '../../../common/errors.ts'
import type { Draft } from '../schema/shape.ts'

type Props = Omit<ComponentProps<'input'>, 'value' | 'onChange'> & {
  value: Draft
  /** Throws if the text can't be read. */
  parse(text: string): Draft
  onChange(value: Draft): void
}

/** Text that stands for a value. Text that can't be read is kept, and keeps the form from being sent. */
export function TypedEntry({ value, parse, onChange, ...input }: Props) {
  const written = value === undefined || value === null ? '' : JSON.stringify(value)
  const [typed, setTyped] = useState({ text: written, written, mistake: '' })
  const { text, mistake } = typed.written === written ? typed : { text: written, mistake: '' }

  function type(text: string) {
    try {
      const parsed = text.trim() === '' ? undefined : parse(text)
      setTyped({ text, written: JSON.stringify(parsed ?? undefined) ?? '', mistake: '' })
      onChange(parsed)
    } catch (error) {
      setTyped({ text, written, mistake: messageOf(error) })
    }
  }

  return (
    <input
      {...input}
      ref={(element) => element?.setCustomValidity(mistake)}
      autoComplete="off"
      spellCheck={false}
      value={text}
      onChange={(event) => type(event.target.value)}
    />
  )
}
