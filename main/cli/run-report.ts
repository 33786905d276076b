import type { Run } from '../store/records.ts'

/** A run as `--json` gives it. */
export function reportOf(run: Run) {
  const { id, status, result, error, workflow, title, parent, branchedFrom, simulated } = run
  const createdAt = new Date(run.createdAt).toISOString()

  return {
    run: id,
    status,
    ending: run.ending,
    result,
    error,
    workflow,
    title,
    parent,
    branchedFrom,
    turn: run.turn,
    simulated,
    createdAt,
  }
}
