import { useEffect, useMemo, useState } from 'react'
import { messageOf } from '../../instruments/errors.ts'
import type { Run } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { where } from '../engine/mirror.ts'
import { receive, useEngine } from '../engine/state.ts'
import type { RunHistory } from '../engine/use-history.ts'
import { isManual } from '../runs/run-kinds.ts'
import { isOfSample, type Runs } from './placed.ts'

/** The frames and measurements of a run and of those below it, and the operator's own frames. */
export function useMapRows(run: Run | undefined, history: RunHistory) {
  const loading = useLoaded(run?.id)
  const runs: Runs = useEngine(({ rows }) => rows.runs)
  const allFrames = useEngine(({ rows }) => rows.frames)
  const allMeasurements = useEngine(({ rows }) => rows.measurements)
  const id = run?.id

  const { frames, byHand } = useMemo(() => {
    const own = new Set(history.frames.map((frame) => frame.id))
    const byHand = new Set<number>()

    const frames = where(allFrames, isOfSample).filter((frame) => {
      if (own.has(frame.id) || isBelow(frame.run, id, runs)) return true

      const taker = frame.run === null ? undefined : runs.get(frame.run)
      if (taker && isManual(taker)) byHand.add(frame.id)
      return byHand.has(frame.id)
    })
    return { frames, byHand }
  }, [allFrames, history.frames, id, runs])

  const measurements = useMemo(() => {
    return [...history.measurements, ...where(allMeasurements, (row) => isBelow(row.run, id, runs))]
  }, [allMeasurements, history.measurements, id, runs])

  return { frames, byHand, measurements, runs, ...loading }
}

function isBelow(run: number | null, ancestor: number | undefined, runs: Runs): boolean {
  const parent = run === null ? null : (runs.get(run)?.parent ?? null)
  return parent !== null && (parent === ancestor || isBelow(parent, ancestor, runs))
}

/** Loads what the run's own record leaves out. The feed then keeps it current. */
function useLoaded(run: number | undefined): { isLoaded: boolean; problem?: string } {
  const epoch = useEngine((engine) => engine.epoch)
  const [outcome, setOutcome] = useState<{ run?: number; problem?: string }>()

  useEffect(() => {
    if (epoch === 0) return

    const controller = new AbortController()
    load(run, controller.signal).then(
      () => setOutcome({ run }),
      (error: unknown) => {
        if (!controller.signal.aborted) setOutcome({ run, problem: messageOf(error) })
      },
    )
    return () => controller.abort()
  }, [run, epoch])

  return { isLoaded: outcome !== undefined && outcome.run === run, problem: outcome?.problem }
}

async function load(run: number | undefined, signal: AbortSignal): Promise<void> {
  const pages = []
  for await (const page of await api.mapRows({ run }, { signal })) pages.push(page)

  signal.throwIfAborted()
  receive(pages.map((rows) => ({ kind: 'changes', ...rows })))
}
