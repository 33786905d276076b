import type { Json, JsonObject } from '../../common/json.ts'
import type { Spent } from '../store/model-records.ts'
import type { ActiveRun } from '../tasks/active-run.ts'
import type { Declaration } from '../tasks/declaration.ts'
import type { Step } from '../tasks/run-context.ts'
import type { Listener } from './knowledge/memory/attend.ts'
import type { SkillBriefer } from './knowledge/skills/skill-briefing.ts'
import type { FramePicture, Model } from './models/model.ts'
import type { ModelChoice } from './models/model-choice.ts'
import type { BoardKeys } from './team/board-keys.ts'
import type { DelegationBounds } from './team/bounds.ts'

/** The most that a run, with its children, may spend on models before the operator is asked. */
export type ModelBudget = Partial<Spent>

/** What a workflow may say of its use of models. */
export interface ModelUse<Input extends JsonObject = JsonObject, State extends Json = Json> {
  /** Whether it will ask a model, for this input. By default only a conversation does. */
  needsModel?(input: Input): boolean
  /** Which of the lab's models it asks. By default each in turn. */
  model?(input: Input): ModelChoice
  /** Gives the agents that it runs a blackboard, with these keys, or any if there are none. */
  blackboard?(state: State): BoardKeys | undefined
}

/** All that a lab has for working with models. */
export interface Assistant {
  readonly workflows: readonly (Declaration & ModelUse)[]
  readonly model: Model | undefined
  /** Throws InputError if the lab has no such model. */
  chooseModel(choice: ModelChoice): Model | undefined
  readonly budget: ModelBudget
  readonly delegation: DelegationBounds
  readonly listener: Listener
  readonly skills: SkillBriefer
  picture(frame: number): Promise<FramePicture>
}

/** A step that can ask a model. */
export interface AssistedStep<Input extends JsonObject = JsonObject> extends Step<Input> {
  readonly assistant: Assistant
}

/** What the run's workflow chooses for it. */
export function choiceOf({ workflows }: Assistant, run: ActiveRun): ModelChoice {
  const { workflow, input } = run.services.store.runs.get(run.id)
  return workflows.find(({ name }) => name === workflow)?.model?.(input as JsonObject) ?? {}
}
