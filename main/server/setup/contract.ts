import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { Json, JsonObject } from '../../../common/json.ts'
import type { Offer } from '../../../instruments/contract.ts'
import type { Preset } from '../../assistant/models/presets.ts'
import type { ModelTrial } from '../../assistant/models/try-model.ts'
import type { InstrumentDescription } from '../../lab/description.ts'
import { Edit, type Entry, type Section } from '../../lab/edit/edits.ts'
import type { Example } from '../../lab/examples.ts'
import type { ExperimentSummary } from '../../store/experiment.ts'
import type { Readbacks } from '../../tasks/live-events.ts'
import type { Listing } from './browse.ts'

/** `waiting` is for the runs to end, or for `confirm`. A notice tells which, and of any failure. */
export type Outcome = 'applied' | 'waiting'

export type LabFile = {
  /** For the built-in lab, where the first change will be saved. */
  readonly file: string
  /** Stands for the file as it is now. An edit is refused once it no longer does. */
  readonly revision: string
  /** Whether the running lab was read from other text. */
  readonly isChanged: boolean
  /** With `${NAME}` unexpanded, and secrets masked. A mask that is sent back keeps its secret. */
  readonly sections: Readonly<Record<Section, readonly Entry[]>>
  /** The lab's interpreter, as it is written. */
  readonly python: string | null
  /** The sections as the running lab has them. */
  readonly inForce: LabFile['sections']
}

export type Providers = {
  readonly presets: readonly (Preset & { readonly hasKey: boolean })[]
  readonly hasKeychain: boolean
}

export type DriverChoice = { readonly name: string; readonly schema: JsonObject }

export type Labs = {
  readonly examples: readonly Example[]
  /** The example that is open, if one is. */
  readonly open: string | null
}

export type Findings = {
  readonly instrument: InstrumentDescription
  readonly offers: readonly Offer[]
  /** What it said as it connected, such as what it left out and why. */
  readonly remarks: readonly string[]
}

export type TrialEvent =
  | { readonly kind: 'progress'; readonly text: string }
  | { readonly kind: 'found'; readonly findings: Findings }
  | { readonly kind: 'readbacks'; readonly readbacks: Readbacks }

/** `value` is its entry in the lab file. */
const Candidate = z.object({
  name: z.string(),
  value: z.custom<Json>(),
  python: z.string().nullable(),
})

export type Candidate = z.infer<typeof Candidate>

const Name = z.string().trim().max(120)

const Experiment = z.object({
  name: Name.min(1, 'Give the experiment a name.'),
  sample: Name.nullable().transform((sample) => sample || null),
})

/** `key` is a model's, for the keychain. */
const Proposal = z.object({ revision: z.string(), edit: Edit, key: z.string().optional() })

export type Proposal = z.infer<typeof Proposal>

const change = oc.output(type<Outcome>())

export const setupContract = {
  file: oc.output(type<LabFile>()),
  providers: oc.output(type<Providers>()),
  drivers: oc.output(type<DriverChoice[]>()),
  experiments: oc.output(type<ExperimentSummary[]>()),
  labs: oc.output(type<Labs>()),

  /** One folder of the engine's computer. */
  browse: oc
    .input(z.object({ near: z.string().optional(), endings: z.array(z.string()).optional() }))
    .output(type<Listing>()),

  /** Connects to an instrument that is not in the lab, and reads it until an edit is saved. */
  trial: oc.input(Candidate).output(type<AsyncIteratorObject<TrialEvent, unknown, void>>()),

  /** What the options of one that is in the lab could choose. */
  offers: oc.input(z.object({ instrument: z.string() })).output(type<readonly Offer[]>()),

  /** Writes the lab file and reopens the lab. If that fails, the file is put back. */
  edit: change.input(Proposal),

  /** Asks the model that an edit would add or change for one word. Writes nothing. */
  testModel: oc.input(Proposal).output(type<ModelTrial>()),

  /** Reopens the lab from its file as it is now. */
  reload: change,

  newExperiment: change.input(Experiment),
  openExperiment: change.input(z.object({ database: z.string() })),
  nameExperiment: oc.input(Experiment).output(type<void>()),

  /** With null, goes back to the user's own lab. */
  openExample: change.input(z.object({ name: z.string().nullable() })),

  /** Lets the waiting change end the loops and monitors that its notice names. */
  confirm: oc.output(type<void>()),

  /** Gives up the change that is waiting, or dismisses the notice of one that failed. */
  cancel: oc.output(type<void>()),
}
