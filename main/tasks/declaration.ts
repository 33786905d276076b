/** All that a workflow says of itself before it takes a step. */

import type { z } from 'zod'
import type { Json, JsonObject } from '../../common/json.ts'
import type { Range } from '../../common/numbers.ts'
import type { Presentation } from '../../common/presentation-schema.ts'
import type { Approvals } from '../executor/approvals.ts'
import type { ImageSource } from '../executor/image-source.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { UserMessage } from '../store/message-records.ts'
import type { GrantTerm, Values } from '../store/records.ts'
import type { Allowance, RunPolicy } from '../store/run-policy.ts'
import type { Store } from '../store/store.ts'

/** It is approved once, is held to its grant, and keeps its instruments until it ends or waits. */
export const NUMERICAL: RunPolicy = { ledBy: 'workflow', approval: 'up-front', lease: 'run' }

/** It sleeps beside other runs, and has an instrument only to act. A call outside its grant asks. */
export const BACKGROUND: RunPolicy = { ...NUMERICAL, lease: 'call', background: true }

/** Only its children use instruments. Each takes its own, so several can run at once. */
export const THROUGH_CHILDREN: RunPolicy = {
  ledBy: 'workflow',
  approval: 'each-call',
  lease: 'none',
}

/** A model chooses its calls. It has instruments only during one reply's, and takes messages. */
export const CONVERSATION: RunPolicy = { ledBy: 'model', approval: 'each-call', lease: 'reply' }

export interface Declaration<Input extends JsonObject = JsonObject, State extends Json = Json> {
  readonly name: string
  readonly description: string
  readonly policy: RunPolicy
  /** Raise it when the state's shape changes, and give `migrate` for the earlier shapes. */
  readonly version: number
  readonly input: z.ZodType<Input>
  readonly state: z.ZodType<State>
  migrate?(state: Json, fromVersion: number): State

  title(input: Input): string
  start(input: Input): State

  /** How the console, the report, the command line and a model are to show the run. */
  presentation?(input: Input, lab: Toolbox): Presentation

  /**
   * For a run that is approved up front: all that it may do. This is also where it refuses, with an
   * InputError, what the lab can't do or its limits forbid. A run that has begun, or a branch of
   * one, has `origins`: where it found each parameter.
   */
  grant?(
    input: Input,
    lab: Toolbox,
    folder: string,
    origins?: Values,
  ): Promise<GrantTerm[]> | GrantTerm[]

  /**
   * Values, such as an open shutter, that are set for what it measures within `run.under`. They are
   * put back whenever it waits, halts or ends. Its grant needs `setsDuring`.
   */
  during?(input: Input): Values | undefined

  /** Sentences for what it may do besides calls. A model or an agent needs approval for any. */
  powers?(input: Input): readonly string[]

  /** Sentences for the approval card about what the run will cost. May throw InputError. */
  estimate?(
    input: Input,
    lab: { toolbox: Toolbox; store: Store },
  ): Promise<string[] | Estimate> | string[]

  /** Checks a change that the operator asks for during a pause. Its steps read `run.amendments`. */
  amend?(input: Input, asked: unknown, run: Amending): Promise<Amendment>

  /** Narrows the tools that the run, and those below it, may use. It becomes part of its policy. */
  allowance?(input: Input): Allowance

  /** A conversation's first message. */
  opening?(input: Input): Omit<UserMessage, 'role'>

  /** Whether only cancelling would end it. Nothing may then wait for it as a parent. */
  isEndless?(input: Input): boolean

  /** Fills in what the input leaves to the lab, the run's `folder` or the user's `folders`, so that the run records it. */
  fillIn?(
    input: Input,
    lab: { toolbox: Toolbox; folder: string; folders: readonly string[] },
  ): Promise<Input>

  /** The images that its input names, which must be readable before a run is made. */
  images?(input: Input): readonly ImageSource[]

  /**
   * Completes the first state from files, before the run is made, so that a later edit can't
   * change the run. May throw InputError.
   */
  load?(input: Input, lab: LabView, folder: string): Promise<State>
}

/** An estimate's sentences, with its figures. Null is not known. */
export type Estimate = {
  readonly lines: readonly string[]
  /** Those of the lines that tell why it may not work. */
  readonly problems: readonly string[]
  /** Its data, without the images of focusing and the like. */
  readonly images: number | null
  readonly seconds: number | null
  /** No image like its own has been timed, so it will take longer than that. */
  readonly isLeastTime?: boolean
  readonly bytes: number | null
}

export interface Amending {
  readonly toolbox: Toolbox
  /** Throws InputError unless the run was granted to take a parameter over this range with this tool. */
  checkGranted(tool: string, parameter: string, range: Range): void
}

export type Amendment = {
  /** For the record. */
  readonly text: string
  readonly change: JsonObject
  /** What the run sets for each measurement, so that to have moved it meanwhile is nothing to ask about. */
  readonly setsAnew: readonly string[]
}

/** What a workflow may know of the lab when it settles something. */
export interface LabView {
  readonly store: Store
  readonly toolbox: Toolbox
  readonly approvals: Approvals
  /** Those that the operator and other runs can start. */
  readonly workflows: readonly Declaration[]
  /** Checks all that can be checked about a run before it is made. Throws InputError. */
  admit(name: string, input: unknown, folder: string): Promise<NewRun>
}

/** Whose words a conversation's first message holds, if not the operator's alone. */
export type Authorship = Pick<UserMessage, 'author' | 'quotesOthers' | 'objections'>

export interface NewRun extends Authorship {
  readonly workflow: Declaration
  readonly input: JsonObject
  readonly folder: string
  readonly parent?: number
  readonly title?: string
  /** Instead of the workflow's `start`. */
  readonly state?: Json
  /** The checkpoint of another conversation, whose history up to there it takes over. */
  readonly follows?: number
}

export function policyOf(workflow: Declaration, input: JsonObject): RunPolicy {
  // As it will be stored, with no key for a list that is left out.
  return JSON.parse(JSON.stringify({ ...workflow.policy, ...workflow.allowance?.(input) }))
}

/** A model or an outside agent can run a workflow as a tool only if its card can say all it does. */
export function isOfferedAsTool({ policy }: Pick<Declaration, 'policy'>): boolean {
  return policy.approval === 'up-front'
}

/** A remote caller's run is made only by its request. */
export function startable<Each extends Declaration>(workflows: readonly Each[]): Each[] {
  return workflows.filter(({ policy }) => !policy.remote)
}
