/** When a list shifts, another control lands under the pointer. It must not take the next click. */
import { useEffect, useState } from 'react'

/** Longer than a double click, and shorter than it takes to read what has changed. */
const REACTION_MS = 600

/** Drops the later clicks of a burst if they land on another button than the first. Never Stop's. */
export function dropStrayClicks(): void {
  let first: Element | null = null

  function onClick(event: MouseEvent) {
    const button = event.target instanceof Element ? event.target.closest('button') : null
    if (event.detail === 1) first = button
    if (event.detail <= 1 || !button || button === first || button.matches('.stop')) return

    event.preventDefault()
    event.stopPropagation()
  }
  window.addEventListener('click', onClick, { capture: true })
}

/** False for a moment after `arrangement` has changed. */
export function useIsSteady(arrangement: string, forMs = REACTION_MS): boolean {
  const [settled, setSettled] = useState<string>()

  useEffect(() => {
    setSettled(undefined)
    const timer = setTimeout(() => setSettled(arrangement), forMs)
    return () => clearTimeout(timer)
  }, [arrangement, forMs])

  return settled === arrangement
}

/** The keyboard's focus moves with its button, so a key press is never astray. */
export function isAimed(click: { readonly detail: number }, isSteady: boolean): boolean {
  return isSteady || click.detail === 0
}

/** What was on screen a moment ago, which is the latest that a click can be an answer to. */
export function useAsSeen<Value>(value: Value): Value {
  const [seen, setSeen] = useState(value)

  useEffect(() => {
    setTimeout(() => setSeen(value), REACTION_MS)
  }, [value])

  return seen
}
