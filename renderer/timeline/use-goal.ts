/** Where in a run the operator has asked to be taken. */
import { useEffect, useEffectEvent, useRef, useState } from 'react'
import type { VirtualizerHandle } from 'virtua'
import { useScreen } from '../screen.ts'
import type { Entry } from './entries.ts'
import type { Goal } from './use-steps.ts'

/** The later of what the timeline's own controls and another part of the screen have asked for. */
export function useGoal(): [Goal | undefined, (goal: Goal) => void] {
  const sought = useScreen((screen) => screen.sought) ?? undefined
  const [own, setOwn] = useState<{ readonly goal: Goal; readonly since: Goal | undefined }>()

  const goal = own && own.since === sought ? own.goal : sought
  return [goal, (next) => setOwn({ goal: next, since: sought })]
}

/** Scrolls to the goal once its `entries` have loaded. */
export function useScrollToGoal(
  goal: Goal | undefined,
  entries: readonly Entry[] | undefined,
  setStuck: (isStuck: boolean) => void,
) {
  const list = useRef<VirtualizerHandle>(null)
  const isLoaded = entries !== undefined

  const seek = useEffectEvent((wanted: Goal) => {
    const index = entries?.findIndex((entry) => isAt(entry, wanted)) ?? -1
    setStuck(index < 0)
    if (index >= 0) list.current?.scrollToIndex(index, { align: 'start' })
  })

  useEffect(() => {
    if (goal && isLoaded) seek(goal)
  }, [goal, isLoaded])

  return list
}

function isAt({ kind, row }: Entry, { step = Infinity, call }: Goal): boolean {
  if (call !== undefined) return kind === 'call' && row.id === call
  if (kind === 'fold' && row.to !== undefined) return false
  return kind !== 'child' && Math.max(row.step, 0) >= step
}
