import { type FormEvent, useState } from 'react'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'

type NameFormProps = {
  label: string
  action: string
  initial?: string
  onSubmit(name: string): Promise<unknown>
}

export function NameForm({ label, action, initial = '', onSubmit }: NameFormProps) {
  const [name, setName] = useState(initial)
  const request = useRequest()

  function submit(event: FormEvent) {
    event.preventDefault()
    void request.attempt(() => onSubmit(name).then(() => setName('')))
  }

  return (
    <form className="stack" onSubmit={submit}>
      <div className="row">
        <input
          className="field"
          aria-label={label}
          placeholder={label}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <button type="submit" className="button" disabled={request.pending || !name.trim()}>
          {action}
        </button>
      </div>
      <Problem text={request.problem} onDismiss={request.dismiss} />
    </form>
  )
}
