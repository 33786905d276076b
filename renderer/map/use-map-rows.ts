import { useMemo } from 'react'
import { api } from '../engine/api.ts'
import { emptyMirror, type Mirror } from '../engine/mirror.ts'
import { useEngine } from '../engine/state.ts'
import { useFollowed } from '../engine/use-followed.ts'
import { isManual } from '../runs/run-kinds.ts'
import { withMapRows } from './map-rows.ts'
import { isOfSample, type Runs } from './placed.ts'

/** The frames and measurements of a run and of those below it, and the operator's own frames. */
export function useMapRows(run: number | undefined) {
  const runs: Runs = useEngine(({ rows }) => rows.runs)
  const { value, isLoading, problem } = useFollowed<Mirror>(run ?? 'by hand', {
    load: (signal) => load(run, signal),
    follow(held, changes) {
      // The feed may tell of a run and of its rows before anything is drawn again.
      const { runs: known } = useEngine.getState().rows
      const isOurs = (row: { readonly run: number | null }) => isWithin(row.run, run, known)
      const frames = changes.frames.filter((row) => isOurs(row) || isByHand(row.run, known))
      const measurements = changes.measurements.filter(isOurs)
      return withMapRows(held, { seq: changes.seq, frames, measurements })
    },
  })
  const held = value ?? emptyMirror

  const frames = useMemo(() => held.frames.filter(isOfSample), [held.frames])
  const measurements = useMemo(() => held.measurements.values(), [held.measurements])
  const byHand = useMemo(() => {
    const others = frames.filter((frame) => frame.run !== run && isByHand(frame.run, runs))
    return new Set(others.map(({ id }) => id))
  }, [frames, run, runs])

  return { frames, byHand, measurements, runs, isLoaded: !isLoading, problem }
}

function isWithin(run: number | null, top: number | undefined, runs: Runs): boolean {
  return run !== null && (run === top || isWithin(runs.get(run)?.parent ?? null, top, runs))
}

function isByHand(run: number | null, runs: Runs): boolean {
  const taker = run === null ? undefined : runs.get(run)
  return taker !== undefined && isManual(taker)
}

async function load(run: number | undefined, signal: AbortSignal): Promise<Mirror> {
  let held = emptyMirror
  for await (const page of await api.mapRows({ run }, { signal })) held = withMapRows(held, page)
  if (run === undefined) return held

  const own = await api.rows({ run, kinds: ['frames', 'measurements'] }, { signal })
  for await (const page of own) held = withMapRows(held, page)
  return held
}
