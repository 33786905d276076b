import { type ChangeEvent, type HTMLAttributes, useState } from 'react'
import { messageOf } from '../../../common/errors.ts'
import type { Draft } from '../schema/shape.ts'

type Attributes = HTMLAttributes<HTMLElement> & { placeholder?: string }

type Typed = {
  value: Draft
  /** It takes several lines, and shows so many at first. */
  lines?: number
  /** By default it is written as JSON. */
  format?(value: Draft): string
  /** Throws if the text can't be read. */
  parse(text: string): Draft
  onChange(value: Draft): void
}

/** Text that stands for a value. Text that can't be read is kept, and keeps the form from being sent. */
export function TypedEntry(props: Omit<Attributes, 'onChange'> & Typed) {
  const { value, lines, format = JSON.stringify, parse, onChange, ...input } = props
  const write = (draft: Draft) => (draft === undefined || draft === null ? '' : format(draft))
  const written = write(value)
  const [typed, setTyped] = useState({ text: written, written, mistake: '' })
  const { text, mistake } = typed.written === written ? typed : { text: written, mistake: '' }

  function type(text: string) {
    try {
      const parsed = text.trim() === '' ? undefined : parse(text)
      setTyped({ text, written: write(parsed), mistake: '' })
      onChange(parsed)
    } catch (error) {
      setTyped({ text, written, mistake: messageOf(error) })
    }
  }

  const shared = {
    ...input,
    ref: (element: HTMLInputElement | HTMLTextAreaElement | null) =>
      element?.setCustomValidity(mistake),
    autoComplete: 'off',
    spellCheck: false,
    value: text,
    onChange: (event: ChangeEvent<{ value: string }>) => type(event.target.value),
  }
  return lines ? <textarea {...shared} rows={lines} /> : <input {...shared} />
}
