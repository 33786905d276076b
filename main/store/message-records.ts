/** What is said in a run: by the operator, a model, a tool or Fiducial itself. */

import type { Json, JsonObject } from '../../common/json.ts'
import type { ModelAttempt, Purpose, Usage } from './model-records.ts'
import type { HistoryRow } from './records.ts'

export type ToolRequest = {
  /** Pairs the request with its result. */
  readonly id: string
  /** The tool's own name, with dots. A name that the model made up is kept as it was. */
  readonly tool: string
  /** The model's text, unparsed. */
  readonly arguments: string
  /** Whatever else the provider attached and wants back, such as a thought signature. */
  readonly extra?: JsonObject
}

export type UserMessage = {
  readonly role: 'user'
  /** The remote caller who wrote it. Such words have none of the operator's authority. */
  readonly caller?: string
  /** What wrote it in the operator's absence, such as "A monitor". It has no authority either. */
  readonly author?: string
  /** The operator wrote it as a template, and what other tasks gave has been put in. */
  readonly quotesOthers?: boolean
  /** What has been put in that the operator gave as a reason, in denying a gate. */
  readonly objections?: readonly string[]
  readonly text: string
  readonly frames: readonly number[]
}

/** How things stand, by topic, such as `readbacks`. A topic is told again when its text changes. */
export type Briefing = Readonly<Record<string, string>>

export type AssistantMessage = {
  readonly role: 'assistant'
  readonly text: string
  readonly requests: readonly ToolRequest[]
  readonly model: string
  readonly provider: string
  /** It came from the cache of replies, and no model was asked. */
  readonly cached?: boolean
  /** What the model was told just before it. */
  readonly told?: Briefing
  /** The reply hit the token limit, so none of its requests may run. */
  readonly cutShort?: boolean
  readonly usage?: Usage
  /** For the operator. The model doesn't see them. */
  readonly warnings?: readonly string[]
  readonly extra?: JsonObject
}

/** The model's view of a call. The operator's view is the call's own row. */
export type ToolMessage = {
  readonly role: 'tool'
  readonly request: string
  readonly text: string
  readonly frames: readonly number[]
}

/** What memory did on hearing the operator. The texts are as they stood then. */
export type MemoryNews = {
  readonly saved: readonly {
    readonly id: number
    readonly text: string
    readonly supersedes: readonly number[]
  }[]
  readonly recalled: readonly { readonly id: number; readonly text: string; readonly at: number }[]
  readonly warnings: readonly string[]
}

/** What became of a flow's task. `child` is the run that takes, or took, its turn. */
export type FlowEvent = {
  readonly task: string
  readonly kind: 'started' | 'retried' | 'completed' | 'failed' | 'skipped' | 'routed'
  readonly child?: number
  /** Of a task that completed. */
  readonly output?: Json
  /** Of a route: a task, or `end`. */
  readonly to?: string
}

/** Fiducial's own word to the model: a reminder, or news that something has moved. */
export type NoticeMessage = {
  readonly role: 'notice'
  readonly text: string
  /** No model is shown it: it says why the run was paused, or what a flow did. */
  readonly forOperator?: boolean
  /** An operator who is elsewhere is told too, on the desktop and by the webhook. */
  readonly urgent?: boolean
  /** It is no warning, such as where the run was saved. */
  readonly isRoutine?: boolean
  /** It keeps the summary with which the run had ended, before a message reopened it. */
  readonly isConclusion?: boolean
  /** The same as `text`, for the operator. */
  readonly memory?: MemoryNews
  /** The operator's change to what the run has yet to do, as its workflow reads it. */
  readonly amendment?: Json
  /** Makes it a line of a flow's log. */
  readonly flow?: FlowEvent
  /**
   * Makes it a summary, which the model sees in place of all between the goal and message `before`.
   * `request` is the operator's last message among those.
   */
  readonly summary?: { readonly before: number; readonly request?: string }
}

export type MessageBody = UserMessage | AssistantMessage | ToolMessage | NoticeMessage

export type Message = HistoryRow & { readonly body: MessageBody }

/** A message typed mid-run. The next round takes it, and it then has a row as a Message. */
export type InboxItem = {
  readonly id: number
  readonly run: number
  readonly text: string
  readonly frames: readonly number[]
  readonly delivered: boolean
  readonly at: number
}

export type ModelCall = HistoryRow & ModelAttempt & { readonly purpose: Purpose }
