/** The rows of an experiment, as the engine and the console see them. Times are ms since 1970. */

import type { DType, FrameShape } from '../../common/frames/frame.ts'
import type { Json, JsonObject } from '../../common/json.ts'
import type { Presentation } from '../../common/presentation-schema.ts'
import type { Range, Value } from '../../instruments/contract.ts'
import type { RunUsage } from './model-records.ts'
import type { RunPolicy } from './run-policy.ts'

export type RunStatus =
  | 'queued'
  | 'running'
  | 'waiting'
  | 'paused'
  | 'stopped'
  | 'interrupted'
  | 'completed'
  | 'failed'
  | 'cancelled'

/**
 * What `failed` or `completed` leaves unsaid: somebody said no, nothing was sent, work is left, or
 * the result comes with a warning.
 */
export type RunEnding = 'denied' | 'refused' | 'out-of-rounds' | 'warning'

/** Values by parameter, as `instrument.name`. */
export type Values = Readonly<Record<string, Value>>

export type Run = {
  readonly id: number
  /** A workflow's name, `call` for one tool call by the operator, or `outside-agent`. */
  readonly workflow: string
  readonly version: number
  readonly title: string
  readonly input: Json
  /** The folder against which relative paths in its inputs are resolved. */
  readonly folder: string
  readonly status: RunStatus
  /** People are shown it in place of the status. */
  readonly ending: RunEnding | null
  readonly result: Json
  readonly error: string | null
  /** The call that ended a failed run, which resuming tries again. */
  readonly failedCall: number | null
  /** The child whose failure ended a failed run, and which resuming resumes. */
  readonly failedChild: number | null
  readonly parent: number | null
  /** The checkpoint of another run at which this one began. */
  readonly branchedFrom: number | null
  /** The lab that it began in, and the one that it last acted in. */
  readonly lab: number
  readonly lastLab: number
  readonly simulated: boolean
  readonly policy: RunPolicy
  readonly presentation: Presentation
  /** Null until a model has answered it or a child. */
  readonly usage: RunUsage | null
  /** Its place in the queue, lowest first. Null once it has begun, or if it was never lined up. */
  readonly turn: number | null
  readonly createdAt: number
  readonly updatedAt: number
}

/** What every row of a run's history has. */
export type HistoryRow = {
  readonly id: number
  readonly run: number
  /** The step of the workflow that wrote it, from 0. An opening message has -1. */
  readonly step: number
  /** Its place in the order in which rows of all kinds were first written. */
  readonly seq: number
  readonly at: number
}

/** The state with which step `step` begins. A branch from here sees the rows of earlier steps. */
export type Checkpoint = HistoryRow & {
  readonly state: Json
  /** The version of the workflow that wrote the state. */
  readonly version: number
  readonly label: string | null
  /** The share of the run that is done, from 0 to 1, if the workflow knows it. */
  readonly progress: number | null
  /** What the operator has called it. */
  readonly name: string | null
  /** The run's last readbacks of the instruments that it had used by then. */
  readonly parameters: Values
  /** Null if the workflow's pace isn't known. */
  readonly timeLeft: TimeLeft | null
}

/** Working time, without any wait. `atMost` is for a run that may end before its budget does. */
export type TimeLeft = { readonly ms: number; readonly atMost: boolean }

/** The operator's own note on a run. No model is shown it. */
export type Remark = HistoryRow & { readonly text: string }

/** One version of one value on a blackboard. `run` is the turn that wrote it. */
export type BoardWrite = HistoryRow & {
  /** The run whose board it is on. */
  readonly board: number
  readonly key: string
  /** From 1. */
  readonly version: number
  readonly value: Json
  /** The agent's name. */
  readonly author: string
}

export type Outcome =
  'succeeded' | 'refused' | 'denied' | 'skipped' | 'failed' | 'stopped' | 'in-doubt'

export type CallStatus = 'awaiting-approval' | 'started' | Outcome

/** What a call does to one parameter. */
export type Move = {
  readonly parameter: string
  readonly unit: string
  readonly from: Value
  readonly to: Value
  /** The furthest that it goes, where that is beyond `to`: a field's edges, or an overshoot. */
  readonly reach?: Range
  /** How far it turns, on an axis that wraps. */
  readonly by?: number
  /** What it is known to move besides, as a preset may. */
  readonly entails?: readonly Move[]
}

/** On whose word a call was sent. `approval` is a yes to this very call. */
export type Authority = 'operator' | 'policy' | 'grant' | 'approval'

/** One attempt at a tool call. Attempts at the same call share their run, step and key. */
export type Call = HistoryRow & {
  readonly key: string
  readonly tool: string
  readonly effect: 'read' | 'act'
  readonly askedBy: 'operator' | 'model' | 'workflow' | 'agent'
  readonly asked: Json
  /** The input as it was or will be sent: edited, absolute, and with defaults filled in. */
  readonly sent: Json
  /** The operator changed the input before approving it. */
  readonly edited: boolean
  /** The call as a sentence: "Move scope.z 0 → 12.5 um". */
  readonly summary: string
  readonly moves: readonly Move[]
  readonly instruments: readonly string[]
  readonly authority: Authority | null
  /** "It happened" is no answer to a doubt about this call, because its result is needed. */
  readonly needsResult: boolean
  readonly status: CallStatus
  /** An interlock tripped, or the safe state was sent, while it ran. Its frames are kept, with the label `spoiled`. */
  readonly spoiled: boolean
  readonly result: Json
  /** Why it didn't succeed, or a remark on how it did. */
  readonly reason: string | null
  readonly frames: readonly number[]
  readonly startedAt: number | null
  readonly endedAt: number | null
}

/** One line of a grant: this tool, within these ranges, this many times. */
export type GrantTerm = {
  /** A tool's name, or a pattern with `*`. */
  readonly tool: string
  /** Where each parameter may be sent. One that isn't listed may not be moved. */
  readonly ranges: Readonly<Record<string, Range | readonly string[]>>
  /** The listed parameters that are left wherever they are. Their range is only where they stood. */
  readonly follows?: readonly string[]
  /** Distances from where the run finds a parameter. Its range is then only where those stood. */
  readonly offsets?: Readonly<Record<string, Range>>
  /** The listed parameters may also go back to where they were when the run began. */
  readonly returns?: boolean
  /** No cap if absent. */
  readonly times?: number
  /** How many acquisitions that end in doubt may be taken again without asking. */
  readonly retakes?: number
}

export type Grant = {
  readonly id: number
  readonly run: number
  readonly term: GrantTerm
  readonly used: number
  readonly retaken: number
  /** The operator has withdrawn it, or the lab file has changed an instrument that it was for. */
  readonly lapsed: boolean
}

export type Difference = {
  readonly parameter: string
  readonly unit: string
  readonly was: Value
  readonly now: Value
  /** No readback tells what it was before the safe state. `was` is the likely value, or `unknown`. */
  readonly isGuess?: true
  /** It stands where the safe state put it. */
  readonly isBySafeState?: true
}

export type QuestionBody =
  /** May this call be sent? Its row has the summary, the moves and the input. */
  | { readonly kind: 'approval' }
  /** May this workflow run, within these terms? `lines` says each term as a sentence. */
  | {
      readonly kind: 'grant'
      readonly terms: readonly GrantTerm[]
      readonly lines: readonly string[]
    }
  /** May the run go on? `document` is what the operator is to read first, as it is. */
  /** The document is Markdown, unless it is code. */
  | { readonly kind: 'gate'; readonly document: string; readonly isCode?: boolean }
  /** How did this call end? */
  | { readonly kind: 'in-doubt'; readonly choices: readonly DoubtChoice[] }
  /** The instruments, or the lab file, are not as the run left them. */
  | {
      readonly kind: 'moved'
      readonly differences: readonly Difference[]
      readonly labChanged: boolean
    }
  /** A re-entered step asks for another call than it did before. */
  | { readonly kind: 'diverged' }
  /** A model or a workflow asks in words. */
  | { readonly kind: 'text' }

export type DoubtChoice = 'happened' | 'retry' | 'fail'

export type Answer =
  /** To `approval`, `grant`, `gate` or `diverged`. `input` and `grant` are for `approval`. */
  | { readonly kind: 'approve'; readonly input?: Json; readonly grant?: readonly GrantTerm[] }
  | { readonly kind: 'deny'; readonly reason?: string }
  /** To `in-doubt`. `byGrant` marks a retake that the operator allowed beforehand. */
  | { readonly kind: DoubtChoice; readonly byGrant?: true }
  /** To `moved`. */
  | { readonly kind: 'restore' | 'keep' }
  | { readonly kind: 'text'; readonly text: string }

/** Something that only the operator can settle. It never times out. */
export type Question = HistoryRow & {
  readonly key: string
  /** The question as a sentence. */
  readonly text: string
  readonly body: QuestionBody
  readonly call: number | null
  readonly status: 'open' | 'answered' | 'withdrawn'
  readonly answer: Answer | null
  /** Or when it was withdrawn. */
  readonly answeredAt: number | null
  /** Its answer has been used up, so that the same question can be asked afresh. */
  readonly spent: boolean
}

export type Quantity = {
  readonly name: string
  readonly unit: string
  readonly value: Value | null
  /** The standard error of a mean. */
  readonly error?: number
  /** The id of the spectrum whose sum it is. Of a mean, the first. */
  readonly spectrum?: number
}

/** One point of a curve or a map. */
export type Measurement = HistoryRow & {
  /** The curve that it belongs to, such as `scan`. */
  readonly series: string
  /** Where it was taken. */
  readonly position: readonly Quantity[]
  /** What was measured there. */
  readonly values: readonly Quantity[]
  readonly frame: number | null
  /** Why it turned out bad, if it did. */
  readonly mark: string | null
}

/** All of a frame but its pixels. */
export type FrameRecord = FrameShape & {
  readonly id: number
  /** Null for an image that the operator supplied. */
  readonly run: number | null
  readonly step: number | null
  readonly dtype: DType
  readonly channels: readonly string[]
  /** The imager's name, or the name of the operator's file. */
  readonly source: string
  readonly settings: JsonObject
  /** The lab's parameters when it was taken, its own instrument's first. */
  readonly parameters: Values
  /** Of those that have one. */
  readonly units: Readonly<Record<string, string>>
  /** For any of those that was read before the exposure began: how many ms before. */
  readonly ages: Readonly<Record<string, number>>
  /** An `aid` served to focus, track, search or calibrate. */
  readonly role: 'data' | 'aid'
  /** Its place along its run's axes, each counted from 0, such as `{ round: 0, site: 3 }`. */
  readonly index: Readonly<Record<string, number>>
  /** What else its run says of it, for people: a site's name, a purpose, or why it is spoiled. */
  readonly labels: Readonly<Record<string, Value>>
  readonly at: number
}
