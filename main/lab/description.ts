/** The lab as the console and the command line show it. */

import type { Field } from '../../common/frames/frame.ts'
import type { JsonObject } from '../../common/json.ts'
import type { Range } from '../../instruments/contract.ts'
import type { Experiment } from '../store/experiment.ts'
import type { RunPolicy } from '../store/run-policy.ts'
import type { Fault } from './fault.ts'

export type ParameterDescription = {
  /** `instrument.name` */
  readonly id: string
  readonly name: string
  readonly description: string
  readonly writable: boolean
} & (
  | {
      readonly kind: 'number'
      readonly unit: string
      /** The driver's limits, narrowed by the lab file's. */
      readonly limits: Range | null
      readonly tolerance: number
    }
  | { readonly kind: 'choice'; readonly choices: readonly string[] }
  | { readonly kind: 'text'; readonly maxBytes: number | null }
)

export type DetectorDescription = {
  /** `instrument.name` */
  readonly id: string
  readonly name: string
  readonly description: string
  readonly unit: string
  /** The names of all that its trigger counts, as a scaler's channels, its own among them. */
  readonly countedWith: readonly string[]
}

export type InstrumentDescription = {
  readonly name: string
  readonly driver: string
  readonly description: string
  readonly simulated: boolean
  readonly canStop: boolean
  readonly canReconnect: boolean
  /** False if a long call may keep it from answering, and so leave an interlock on it blind. */
  readonly readsDuringCalls: boolean
  /** A sentence that says why it is offline, released or out of use, or null if it isn't. */
  readonly offline: string | null
  /** The operator has handed it to its own software. */
  readonly isReleased: boolean
  /** How a long try at connecting stands, while there is one. */
  readonly connecting: string | null
  readonly parameters: readonly ParameterDescription[]
  readonly detectors: readonly DetectorDescription[]
  readonly imager: {
    readonly unit: string
    readonly axes: { readonly x: string; readonly y: string } | null
    readonly defaultField: Pick<Field, 'width' | 'height' | 'step'>
    /** It can't aim or zoom. */
    readonly isCamera: boolean
    /** Its scale is not known, so `defaultField` is a stand-in. */
    readonly isSizeGuessed: boolean
    /** Where the edges of a field must stay. */
    readonly limits: { readonly x: Range | null; readonly y: Range | null }
  } | null
}

export type ToolDescription = {
  readonly name: string
  readonly description: string
  readonly effect: 'read' | 'act'
  /** It must not be offered to a model or an outside agent, whose call would be refused. */
  readonly operatorOnly?: boolean
  /** JSON Schema of its input. */
  readonly schema: JsonObject
}

export type WorkflowDescription = Omit<ToolDescription, 'effect' | 'operatorOnly'> & {
  readonly policy: RunPolicy
}

export type LabDescription = {
  readonly name: string
  /** Null for the built-in lab. */
  readonly file: string | null
  readonly database: string
  /** Null until the operator names it. */
  readonly experiment: Experiment | null
  /** Whether any instrument is simulated. */
  readonly simulated: boolean
  /** Whether the lab file forbids every act. */
  readonly readOnly: boolean
  readonly instruments: readonly InstrumentDescription[]
  readonly tools: readonly ToolDescription[]
  readonly workflows: readonly WorkflowDescription[]
  readonly faults: readonly Fault[]
  /** The parameters that interlocks watch. */
  readonly interlocks: readonly string[]
  /** The configured models' names. */
  readonly models: readonly string[]
}
