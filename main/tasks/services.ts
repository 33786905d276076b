import type { Listener } from '../assistant/effects/listener.ts'
import type { ModelBudget } from '../assistant/effects/model-budget.ts'
import type { SkillBriefer } from '../assistant/effects/skill-topics.ts'
import type { FramePicture, Model } from '../assistant/models/model.ts'
import type { ModelChoice } from '../assistant/models/model-choice.ts'
import type { DelegationBounds } from '../assistant/team/delegation.ts'
import type { Approvals } from '../executor/approvals.ts'
import type { Budgets } from '../executor/budgets.ts'
import type { Executor } from '../executor/executor.ts'
import type { Grants } from '../executor/grants.ts'
import type { Guard } from '../executor/guard/guard.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { Store } from '../store/store.ts'
import type { LiveEvent } from './live-events.ts'
import type { Workflow } from './workflow.ts'

/** What runs are carried out with. */
export interface Services {
  readonly store: Store
  readonly toolbox: Toolbox
  readonly executor: Executor
  readonly approvals: Approvals
  readonly grants: Grants
  readonly budgets: Budgets
  readonly guard: Guard
  readonly workflows: readonly Workflow[]
  readonly model: Model | undefined
  /** Throws InputError if the lab has no such model. */
  chooseModel(choice: ModelChoice): Model | undefined
  readonly modelBudget: ModelBudget
  readonly delegation: DelegationBounds
  readonly listener: Listener
  readonly skills: SkillBriefer
  /** The lab as runs record it. */
  readonly lab: {
    readonly id: number
    readonly simulated: boolean
    readonly folder: string
    /** Where the user keeps files of defaults: beside the lab file, then in the data folder. */
    readonly settingsFolders: readonly string[]
    readonly readOnly: boolean
    readonly safeAfterMs: number
    readonly maxStep: Readonly<Record<string, number>>
  }
  /** Whether a console is open, or a command is there that would answer a question. */
  isAttended(): boolean
  picture(frame: number): Promise<FramePicture>
  emit(event: LiveEvent): void
}
