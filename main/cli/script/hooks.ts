import { messageOf } from '../../../common/errors.ts'
import type { Checkpoint, Run } from '../../store/records.ts'
import type { Changes } from '../../store/rows.ts'

export type StepEvent = { readonly run: Run; readonly step: number }

/** Hooks hear of what has been committed. They can't hold up or alter a run. */
export interface Hooks {
  onStepStart?(event: StepEvent): void
  onStepEnd?(event: StepEvent): void
  /** A run has failed. `run.error` says why. */
  onError?(event: StepEvent): void
  /** Every row that has changed, of every kind. */
  onChanges?(changes: Changes): void
}

/** Turns the change feed into hooks. A step begins at its checkpoint, and ends at the next. */
export class HookFeed {
  readonly subscribers = new Set<Hooks>()
  readonly #runs = new Map<number, Run>()
  /** The step that each run is in. */
  readonly #steps = new Map<number, number>()

  constructor(runs: readonly Run[]) {
    for (const run of runs) this.#runs.set(run.id, run)
  }

  apply(changes: Changes): void {
    const ended = changes.runs.filter((run) => run.status !== this.#runs.get(run.id)?.status)
    for (const run of changes.runs) this.#runs.set(run.id, run)

    this.#tell((hooks) => hooks.onChanges?.(changes))
    for (const checkpoint of changes.checkpoints) this.#pass(checkpoint, changes)
    for (const run of ended) this.#end(run)
  }

  #pass(checkpoint: Checkpoint, { checkpoints }: Changes): void {
    const run = this.#runs.get(checkpoint.run)
    if (!run) return
    this.#endStep(run)

    // A conversation's last checkpoint is only where a later message would go on.
    const isLast = checkpoints.findLast((each) => each.run === run.id) === checkpoint
    if (isLast && run.policy.ledBy === 'model' && run.status === 'completed') return

    this.#steps.set(run.id, checkpoint.step)
    this.#tell((hooks) => hooks.onStepStart?.({ run, step: checkpoint.step }))
  }

  #end(run: Run): void {
    if (run.status === 'completed') this.#endStep(run)
    if (run.status !== 'failed') return

    const step = this.#steps.get(run.id) ?? -1
    this.#tell((hooks) => hooks.onError?.({ run, step }))
  }

  #endStep(run: Run): void {
    const step = this.#steps.get(run.id)
    this.#steps.delete(run.id)
    if (step !== undefined) this.#tell((hooks) => hooks.onStepEnd?.({ run, step }))
  }

  #tell(call: (hooks: Hooks) => unknown): void {
    for (const hooks of this.subscribers) {
      // An async hook's rejection would end the process, and with it the engine.
      new Promise((resolve) => resolve(call(hooks))).catch((error: unknown) => {
        process.emitWarning(`A hook failed: ${messageOf(error)}`)
      })
    }
  }
}
