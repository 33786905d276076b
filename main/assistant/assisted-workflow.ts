/** A model call is one more kind of effect, which the assistant supplies to the task manager's runs. */
import { InputError } from '../../common/errors.ts'
import type { Json, JsonObject } from '../../common/json.ts'
import { suggestName } from '../../common/nearest-name.ts'
import { matchesPattern } from '../executor/policy.ts'
import type { Repertoire } from '../tasks/active-runs.ts'
import { isOfferedAsTool } from '../tasks/declaration.ts'
import { RunContext } from '../tasks/run-context.ts'
import type { Services } from '../tasks/services.ts'
import { type Workflow, type Written, withPolicy } from '../tasks/workflow.ts'
import type { Assistant, AssistedStep, ModelUse } from './assistant.ts'
import { NO_MODEL } from './effects/ask-model.ts'
import { type Consultation, consult } from './effects/consult.ts'
import { Conversation } from './effects/conversation.ts'
import { BOARD_TOOLS } from './team/blackboard.ts'
import { DELEGATE_TOOL } from './team/delegation.ts'
import { Team } from './team/team.ts'

/** All that a step can do, models included. */
export class AssistedContext<Input extends JsonObject = JsonObject> extends RunContext<Input> {
  readonly conversation: Conversation
  readonly team: Team
  readonly #step: AssistedStep<Input>

  constructor(step: AssistedStep<Input>) {
    super(step)
    this.conversation = new Conversation(step)
    this.team = new Team(step)
    this.#step = step
  }

  /** Asks the model about one frame. A bad answer is asked for once more, and then fails the run. */
  consult<Answer extends Json>(consultation: Consultation<Answer>): Promise<Answer> {
    return consult(this.#step, consultation)
  }
}

export interface AssistedWorkflow<Input extends JsonObject = JsonObject, State extends Json = Json>
  extends Workflow<Input, State, AssistedContext<Input>>,
    ModelUse<Input, State> {}

/** One of a lab's workflows, whether or not it asks a model. */
export type LabWorkflow = Workflow & ModelUse

/** As `defineWorkflow`, for one whose steps may ask a model. */
export function defineAssisted<Input extends JsonObject, State extends Json>(
  written: Written<AssistedWorkflow<Input, State>>,
): AssistedWorkflow<Input, State> {
  return withPolicy(written)
}

export function repertoireOf(assistant: Assistant, workflows: readonly Workflow[]): Repertoire {
  return {
    workflows,
    contextFor: (step) => new AssistedContext({ ...step, assistant }),
    checkResumable({ policy }) {
      if (policy.ledBy === 'model' && !assistant.model) throw new InputError(NO_MODEL)
    },
  }
}

/** Throws InputError if a run would need a model, a tool or a skill that the lab doesn't have. */
export async function vet(
  assistant: Assistant,
  services: Services,
  name: string,
  input: JsonObject,
) {
  const workflow = assistant.workflows.find((each) => each.name === name)
  const needsModel = workflow?.needsModel?.(input) ?? workflow?.policy.ledBy === 'model'
  if (needsModel && !assistant.model) throw new InputError(NO_MODEL)
  assistant.chooseModel(workflow?.model?.(input) ?? {})

  const { tools = [], skills = [] } = workflow?.allowance?.(input) ?? {}
  for (const pattern of tools) checkPattern(services, pattern)
  for (const skill of skills) {
    await services.toolbox.plan('skill.load', { name: skill }, services.lab.folder)
  }
}

function checkPattern({ toolbox, workflows }: Services, pattern: string): void {
  const offered = [...toolbox.tools, ...workflows.filter(isOfferedAsTool)]
  const names = [...offered, ...BOARD_TOOLS, DELEGATE_TOOL].map(({ name }) => name)
  if (toolbox.whyOffline(pattern) || names.some((name) => matchesPattern(pattern, name))) return

  throw new InputError(`"${pattern}" matches no tool or workflow. ${suggestName(pattern, names)}`)
}
