/** What sets a remote caller's run apart from the operator's. */
import { InputError } from '../../common/errors.ts'
import type { Run } from '../store/records.ts'
import type { Workflow } from './workflow.ts'

/** The workflow of such a run. Only `TaskManager.receive` starts it. */
export const REMOTE_REQUEST = 'remote-request'

export function isRemote({ workflow }: Pick<Run, 'workflow'>): boolean {
  return workflow === REMOTE_REQUEST
}

/** The workflows that the operator and other runs can start. */
export function startable(workflows: readonly Workflow[]): Workflow[] {
  return workflows.filter(({ name }) => name !== REMOTE_REQUEST)
}

/** Whatever the operator added to it would go to the caller, or change what it has been told. */
export function refuseIfRemote(run: Run, why: string): void {
  if (isRemote(run)) throw new InputError(`Run ${run.id} is a remote caller's, ${why}.`)
}
