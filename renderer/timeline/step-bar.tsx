import { ChevronDown, ChevronsDown, ChevronsUp, ChevronUp } from 'lucide-react'
import { type ReactNode, type SubmitEvent, useState } from 'react'
import type { StepWindow } from './step-window.ts'

type Props = {
  steps: StepWindow
  /** With no step, to the end. */
  onGo(step?: number): void
}

/** The way through a run that is too long for the timeline to hold at once. */
export function StepBar({ steps: { from, to, last }, onGo }: Props) {
  const [typed, setTyped] = useState('')
  const [hasEarlier, hasLater] = [from > 0, to < Infinity]
  if (!hasEarlier && !hasLater) return null

  function submit(event: SubmitEvent) {
    event.preventDefault()
    if (typed !== '') onGo(Number(typed))
    setTyped('')
  }

  const button = (label: string, icon: ReactNode, isOffered: boolean, step?: number) => (
    <button
      type="button"
      className="button quiet icon"
      title={label}
      aria-label={label}
      aria-disabled={!isOffered}
      onClick={() => isOffered && onGo(step)}
    >
      {icon}
    </button>
  )
  const [first, final] = [from, Math.min(to - 1, last)].map((step) => step.toLocaleString('en'))

  return (
    <form className="step-bar row small" aria-label="Steps shown" onSubmit={submit}>
      <span className="muted figures truncate grow">
        Steps {first}–{final}
      </span>
      <input
        className="field figures"
        type="number"
        min={0}
        max={last}
        aria-label="Go to step"
        placeholder="Go to"
        title={`A step from 0 to ${last}`}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      {button('First steps', <ChevronsUp />, true, 0)}
      {button('Earlier steps', <ChevronUp />, hasEarlier, from)}
      {button('Later steps', <ChevronDown />, hasLater, to)}
      {button('Latest steps', <ChevronsDown />, true)}
    </form>
  )
}
