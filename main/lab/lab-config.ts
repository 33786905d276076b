import type { InputError } from '../../common/errors.ts'
import type { JsonObject } from '../../common/json.ts'
import type { DriverContext, Instrument, Range } from '../../instruments/contract.ts'
import type { ModelBudget } from '../assistant/assistant.ts'
import type { LabWorkflow } from '../assistant/assisted-workflow.ts'
import type { KnowledgeConfig } from '../assistant/knowledge/knowledge.ts'
import type { Keychain } from '../assistant/models/keychain.ts'
import type { ModelConfig } from '../assistant/models/model-config.ts'
import type { DelegationBounds } from '../assistant/team/bounds.ts'
import type { WebConfig } from '../assistant/web/settings.ts'
import type { WorkspaceConfig } from '../assistant/workspace/settings.ts'
import type { Budget } from '../executor/budgets.ts'
import type { Interlock } from '../executor/guard/interlocks.ts'
import type { ApprovalRule } from '../executor/policy.ts'
import type { LabTool } from '../executor/tools/own-tool.ts'
import type { TracesConfig } from '../export/traces/settings.ts'
import type { Values } from '../store/records.ts'
import type { Fault } from './fault.ts'
import type { A2aConfig } from './file/a2a-schema.ts'

export interface InstrumentConfig {
  readonly name: string
  readonly driver: string
  readonly isRetriedOnlyWhenAsked?: boolean | undefined
  /** Connects the driver with its parsed options. */
  connect(context: Omit<DriverContext, 'name' | 'python' | 'resolvePath'>): Promise<Instrument>
}

/** A lab file that has been read and found well-formed. Nothing is connected yet. */
export interface LabConfig {
  readonly name: string
  /** The absolute path. Null for the built-in lab. */
  readonly file: string | null
  readonly instruments: readonly InstrumentConfig[]
  /** By parameter, or by `tool.argument`. */
  readonly limits: Readonly<Record<string, Range>>
  /** The largest move that each of these parameters may make at once. */
  readonly maxStep: Readonly<Record<string, number>>
  readonly safeState: Values
  /** The same as they were typed, for a parameter that turns out to be a text: 007, and not 7. */
  readonly safeTexts: Values
  /** How long the lab may be left to itself before the safe state is sent. */
  readonly safeAfterMs: number
  readonly interlocks: readonly Interlock[]
  readonly budget: Budget & ModelBudget
  readonly delegation: DelegationBounds
  readonly readOnly: boolean
  /** In the file's order. */
  readonly approval: readonly ApprovalRule[]
  readonly models: readonly ModelConfig[]
  readonly workspace: WorkspaceConfig
  /** Undefined unless the lab's agent is to be served. */
  readonly a2a: A2aConfig | undefined
  readonly knowledge: KnowledgeConfig
  readonly web: WebConfig
  /** For the models whose `apiKey` only names a key. */
  readonly keychain: Keychain | undefined
  /** An incoming webhook's address, which is a secret. */
  readonly webhook: string | undefined
  /** The user's own, from the modules that the file lists. */
  readonly tools: readonly LabTool[]
  readonly workflows: readonly LabWorkflow[]
  readonly traces: TracesConfig | undefined
  /** The file as it was read, which it may no longer be. */
  readonly text: string
  /** The file's content as runs record it: with `${NAME}` unexpanded, and without keys. */
  readonly recorded: JsonObject
  /** Those that reading it has shown. Others are found as its instruments connect. */
  readonly faults: readonly Fault[]
  /** An error that names the file and the line of a key, such as `['limits', 'scope.z']`. */
  errorAt(path: readonly (string | number)[], message: string): InputError
}
