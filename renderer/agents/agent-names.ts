import type { Run } from '../../main/store/records.ts'
import type { Table } from '../engine/mirror.ts'

/** The agents on whose behalf a run works, nearest first. */
export function agentsBehind(id: number | null, runs: Table<Run>): string[] {
  const run = id === null ? undefined : runs.get(id)
  if (!run) return []

  const name = run.presentation.agent
  return [...(name === undefined ? [] : [name]), ...agentsBehind(run.parent, runs)]
}
