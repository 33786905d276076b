/** What the pages of Setup are made of. */
import { ArrowLeft, Plus } from 'lucide-react'
import { type ReactNode, type SubmitEvent, useEffect, useId, useRef } from 'react'
import type { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { withSymbols } from '../ui/wording.ts'

/** Takes the focus, since the button that led here is gone. */
export function FormHeading({ title, onBack }: { title: string; onBack(): void }) {
  const heading = useRef<HTMLHeadingElement>(null)
  useEffect(() => heading.current?.focus(), [])

  return (
    <div className="row">
      <button type="button" className="button quiet" aria-label="Back" onClick={onBack}>
        <ArrowLeft />
      </button>
      <h3 ref={heading} className="truncate" tabIndex={-1}>
        {title}
      </h3>
    </div>
  )
}

export function PageHeading(props: { about: string; add: string; onAdd(): void }) {
  return (
    <div className="row setup-heading">
      <p className="grow muted">{props.about}</p>
      <button type="button" className="button primary" onClick={props.onAdd}>
        <Plus /> {props.add}
      </button>
    </div>
  )
}

type ItemProps = { title: string; about: ReactNode; note?: string; children?: ReactNode }

export function Item(props: ItemProps) {
  return (
    <li className="row" aria-label={props.title}>
      <div className="grow">
        <strong>{props.title}</strong>
        <p className="muted small figures">{props.about}</p>
        {props.note && <p className="setup-note small figures">{withSymbols(props.note)}</p>}
      </div>
      {props.children}
    </li>
  )
}

type LabelledProps = { label: string; hint?: ReactNode; children(id: string): ReactNode }

export function Labelled({ label, hint, children }: LabelledProps) {
  const id = useId()

  return (
    <div className="labelled">
      <label htmlFor={id}>{label}</label>
      {children(id)}
      {hint && <p className="muted small">{hint}</p>}
    </div>
  )
}

type TextProps = Omit<LabelledProps, 'children'> & {
  value: string
  onChange(value: string): void
  placeholder?: string | undefined
  required?: boolean
  type?: 'password'
  list?: string
}

export function TextInput({ label, hint, onChange, ...input }: TextProps) {
  return (
    <Labelled label={label} hint={hint}>
      {(id) => (
        <input
          {...input}
          id={id}
          className="field"
          autoComplete="off"
          spellCheck={false}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Labelled>
  )
}

type FormProps = {
  request: ReturnType<typeof useRequest>
  action: string
  onSubmit(): Promise<unknown>
  /** Shown beside the button. */
  beside?: ReactNode
  children: ReactNode
}

/** It keeps what was typed, and shows why, if `onSubmit` throws. */
export function Form({ request, action, onSubmit, beside, children }: FormProps) {
  function submit(event: SubmitEvent) {
    event.preventDefault()
    if (!request.pending) void request.attempt(onSubmit)
  }

  return (
    <form className="stack" onSubmit={submit}>
      {children}
      <div className="setup-foot stack">
        <Problem text={request.problem} onDismiss={request.dismiss} />
        <div className="row">
          <button type="submit" className="button primary" aria-disabled={request.pending}>
            {action}
          </button>
          {beside}
        </div>
      </div>
    </form>
  )
}
