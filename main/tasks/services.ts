import type { Clock } from '../../common/clock.ts'
import type { Budgets } from '../executor/budgets.ts'
import type { Executor } from '../executor/executor.ts'
import type { Grants } from '../executor/grants.ts'
import type { Guard } from '../executor/guard/guard.ts'
import type { RecordedLab } from '../store/fresh-run.ts'
import type { Store } from '../store/store.ts'
import type { LabView } from './declaration.ts'
import type { LiveEvent } from './live-events.ts'

/** What runs are carried out with. */
export interface Services extends LabView {
  readonly clock: Clock
  readonly store: Store
  readonly executor: Executor
  readonly grants: Grants
  readonly budgets: Budgets
  readonly guard: Guard
  readonly lab: RecordedLab & {
    /** Where the user keeps files of defaults: beside the lab file, then in the data folder. */
    readonly settingsFolders: readonly string[]
    readonly readOnly: boolean
    readonly safeAfterMs: number
    readonly maxStep: Readonly<Record<string, number>>
  }
  /** Whether a console is open, or a command is there that would answer a question. */
  isAttended(): boolean
  emit(event: LiveEvent): void
}
