import type { z } from 'zod'
import type { Json, JsonObject } from '../../common/json.ts'
import type { BoardKeys } from '../assistant/team/board-keys.ts'
import type { ImageSource } from '../executor/image-source.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { UserMessage } from '../store/message-records.ts'
import type { GrantTerm } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import type { Remit } from './remit.ts'
import type { RunContext } from './run-context.ts'
import type { Services } from './services.ts'

export type CheckpointNote = {
  readonly label?: string
  /** The share of the run that is done, from 0 to 1. */
  readonly progress?: number
  /** Says that equal shares take about equal times, so that the time left can be told. */
  readonly pace?: 'even' | 'may-end-early'
}

export type StepResult<State> =
  | { readonly kind: 'next'; readonly state: State; readonly note: CheckpointNote }
  | { readonly kind: 'done'; readonly result: Json; readonly state?: State }

/** A small state and a step function. */
export interface Workflow<Input extends JsonObject = JsonObject, State extends Json = Json> {
  readonly name: string
  readonly description: string
  /** Raise it when the state's shape changes, and give `migrate` for the earlier shapes. */
  readonly version: number
  readonly input: z.ZodType<Input>
  readonly state: z.ZodType<State>
  migrate?(state: Json, fromVersion: number): State

  /**
   * It mostly sleeps, beside other runs. The queue doesn't wait for it, it holds an instrument only
   * to act, and its children have none of its grant.
   */
  readonly background?: boolean

  /** Whether only cancelling would end it. Nothing may then wait for it as a parent. */
  isEndless?(input: Input): boolean

  /** Fills in defaults from files in the user's `folders`, so that the run records them. */
  fillIn?(input: Input, folders: readonly string[]): Promise<Input>

  title(input: Input): string

  /**
   * A numerical workflow states all that it may do, is approved once, and is held to it. This is
   * also where it refuses, with an InputError, what the lab can't do or its limits forbid.
   */
  grant?(input: Input, lab: Toolbox, folder: string): Promise<GrantTerm[]> | GrantTerm[]

  /** Sentences for what it may do besides calls. A model or an agent needs approval for any. */
  powers?(input: Input): readonly string[]

  /** Sentences for the approval card about what the run will cost. May throw InputError. */
  estimate?(input: Input, lab: { toolbox: Toolbox; store: Store }): Promise<string[]> | string[]

  /** The images that its input names, which must be readable before a run is made. */
  images?(input: Input): readonly ImageSource[]

  /** Whether it will ask a model, for this input. By default only a conversation does. */
  needsModel?(input: Input): boolean

  /** A conversation states its first message instead. It needs a model, and takes more messages. */
  opening?(input: Input): Omit<UserMessage, 'role'>

  /** Narrows what the run and those below it may use, and chooses their model. */
  remit?(input: Input): Remit

  /** Gives the agents that it runs a blackboard, with these keys, or any if there are none. */
  blackboard?(state: State): BoardKeys | undefined

  /** Says that only its children use instruments. Each takes its own, so several can run at once. */
  readonly holdsNothing?: true

  start(input: Input): State

  /**
   * Completes the first state from files, before the run is made, so that a later edit can't
   * change the run. May throw InputError.
   */
  load?(input: Input, services: Services, folder: string): Promise<State>

  /** Must be deterministic, given the state and the results of the effects of `run`. */
  step(state: State, run: RunContext<Input>): Promise<StepResult<State>>
}

/** Infers the types of a workflow's input and state from their schemas. */
export function defineWorkflow<Input extends JsonObject, State extends Json>(
  workflow: Workflow<Input, State>,
): Workflow<Input, State> {
  return workflow
}

/** Commits `state` as a checkpoint, and goes on. */
export function next<State>(state: State, note: CheckpointNote = {}): StepResult<State> {
  return { kind: 'next', state, note }
}

/** Completes the run. A conversation also gives the state from which a later message goes on. */
export function done<State>(result: Json, state?: State): StepResult<State> {
  return { kind: 'done', result, state }
}
