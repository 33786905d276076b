import { useCallback, useEffect, useState } from 'react'
import { useEngine } from '../engine/state.ts'
import { useRunOnScreen } from '../screen.ts'
import { withParents } from './run-kinds.ts'

/** The runs whose children are listed. Showing a child opens the runs above it. */
export function useOpenRuns() {
  const [open, setOpen] = useState<ReadonlySet<number>>(new Set())
  const parent = useRunOnScreen()?.parent ?? null

  useEffect(() => setOpen((before) => new Set([...before, ...idsFrom(parent)])), [parent])

  return {
    isOpen: useCallback((run: number) => open.has(run), [open]),
    toggle: useCallback((run: number) => {
      setOpen((before) => {
        const after = new Set(before)
        return after.delete(run) ? after : after.add(run)
      })
    }, []),
  }
}

function idsFrom(run: number | null): number[] {
  const { runs } = useEngine.getState().rows
  return run === null ? [] : withParents(runs.get(run), runs).map(({ id }) => id)
}
