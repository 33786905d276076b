/** The only two ways in which a card gives an answer, so that both keep to its arming. */
import { createContext, type ReactNode, use } from 'react'
import type { Answer } from '../../main/store/records.ts'

type Answering = {
  readonly ready: boolean
  /** Does nothing unless ready. What `make` throws is shown on the card. */
  give(make: () => Answer): void
}

export const AnsweringContext = createContext<Answering>({ ready: false, give: () => {} })

type ButtonProps = { answer: Answer; primary?: boolean; children: ReactNode }

export function AnswerButton({ answer, primary, children }: ButtonProps) {
  const { ready, give } = use(AnsweringContext)

  return (
    <button
      type="button"
      className={primary ? 'button primary' : 'button'}
      aria-disabled={!ready}
      onClick={() => give(() => answer)}
    >
      {children}
    </button>
  )
}

type FormProps = {
  action: string
  read(form: FormData): Answer
  onBack?: () => void
  children: ReactNode
}

export function AnswerForm({ action, read, onBack, children }: FormProps) {
  const { ready, give } = use(AnsweringContext)

  return (
    <form
      className="stack"
      autoComplete="off"
      ref={onBack && focusFirstField}
      onSubmit={(event) => {
        event.preventDefault()
        const form = new FormData(event.currentTarget)
        give(() => read(form))
      }}
    >
      {children}
      <div className="row answers">
        <button type="submit" className="button primary" aria-disabled={!ready}>
          {action}
        </button>
        {onBack && (
          <button type="button" className="button" onClick={onBack}>
            Back
          </button>
        )}
      </div>
    </form>
  )
}

/** For a form that the operator opened. One that arrives by itself never takes the keyboard. */
function focusFirstField(form: HTMLFormElement | null): void {
  form?.querySelector<HTMLElement>('.field')?.focus()
}
