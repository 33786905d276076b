import type { Run } from '../../main/store/records.ts'
import { useEngine } from '../engine/state.ts'
import { Status } from '../ui/status.tsx'
import { isUnderWay, withParents } from './run-kinds.ts'

/** Says more than the run's `status` where there is more to say. */
export function StatusOfRun({ run }: { run: Run }) {
  const isPausing = usePausing(run) !== undefined
  return <Status status={isPausing ? 'pausing' : (run.ending ?? run.status)} />
}

/** The engine's words, between Pause and the moment at which the run has halted. */
export function usePausing(run: Run): string | undefined {
  return useEngine(({ rows, pausing }) => {
    const root = isUnderWay(run) ? withParents(run, rows.runs).at(-1) : undefined
    return (root && pausing[root.id]) || undefined
  })
}
