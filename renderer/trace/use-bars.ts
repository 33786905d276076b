import { useEffect, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { Bar } from '../../main/export/traces/bars.ts'
import { api } from '../engine/api.ts'
import { useEngine } from '../engine/state.ts'
import { keyOf } from './rows.ts'

/** A long trace comes in many pages, and is laid out again only this often. */
const BATCH_MS = 100

/** The bars of a run and of all below it, kept current. */
export function useBars(run: number): { bars: readonly Bar[]; problem?: string } {
  const epoch = useEngine((engine) => engine.epoch)
  const [state, setState] = useState<{ bars: readonly Bar[]; problem?: string }>({ bars: [] })

  useEffect(() => {
    if (epoch === 0) return

    const controller = new AbortController()
    const { signal } = controller
    follow(run, signal, (bars) => setState({ bars })).catch((error: unknown) => {
      if (!signal.aborted) setState(({ bars }) => ({ bars, problem: messageOf(error) }))
    })
    return () => controller.abort()
  }, [run, epoch])

  return state
}

async function follow(run: number, signal: AbortSignal, show: (bars: Bar[]) => void) {
  const bars = new Map<string, Bar>()
  let isDue = false

  function deliver() {
    isDue = false
    if (!signal.aborted) show([...bars.values()])
  }

  for await (const batch of await api.trace({ run }, { signal })) {
    for (const bar of batch) bars.set(keyOf(bar), bar)
    if (!isDue) setTimeout(deliver, BATCH_MS)
    isDue = true
  }
}
