import type { Json, JsonObject } from '../../common/json.ts'
import { BACKGROUND, type Declaration, NUMERICAL } from './declaration.ts'
import type { CheckpointNote } from './forecast.ts'
import type { RunContext } from './run-context.ts'

export type StepResult<State> =
  | { readonly kind: 'next'; readonly state: State; readonly note: CheckpointNote }
  | { readonly kind: 'done'; readonly result: Json; readonly state?: State }

/** A small state and a step function. `Context` may have effects that are supplied from above. */
export interface Workflow<
  Input extends JsonObject = JsonObject,
  State extends Json = Json,
  Context extends RunContext<Input> = RunContext<Input>,
> extends Declaration<Input, State> {
  /** Must be deterministic, given the state and the results of the effects of `run`. */
  step(state: State, run: Context): Promise<StepResult<State>>
}

/** A workflow as it is written. With no `policy` it is numerical, or else in the `background`. */
export type Written<Whole extends Pick<Declaration, 'policy'>> = Omit<Whole, 'policy'> &
  Partial<Pick<Whole, 'policy'>> & { readonly background?: boolean }

/** Infers the types of a workflow's input and state from their schemas. */
export function defineWorkflow<Input extends JsonObject, State extends Json>(
  written: Written<Workflow<Input, State>>,
): Workflow<Input, State> {
  return withPolicy(written)
}

export function withPolicy<Each extends Written<Pick<Declaration, 'policy'>>>(written: Each) {
  return { ...written, policy: written.policy ?? (written.background ? BACKGROUND : NUMERICAL) }
}

/** Commits `state` as a checkpoint, and goes on. */
export function next<State>(state: State, note: CheckpointNote = {}): StepResult<State> {
  return { kind: 'next', state, note }
}

/** Completes the run. A conversation also gives the state from which a later message goes on. */
export function done<State>(result: Json, state?: State): StepResult<State> {
  return { kind: 'done', result, state }
}
