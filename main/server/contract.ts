/**
 * The API of the console and the command line, served at /rpc. Bad input is a BAD_REQUEST whose
 * message can be shown as it is. Pixels have routes of their own:
 *
 *   GET  /frames/:id/pixels?channel=NAME   little-endian values of the frame's dtype, row by row
 *                         &stride=N        only every Nth column and row
 *   GET  /frames/:id/preview               a picture with labelled ticks, as a model sees it
 *   GET  /frames/reduced?ids=1,2&side=32   those frames made small, as float32, one after another
 *   GET  /frames/projection?ids=1,2        as `pixels`, of the highest value that any of them has
 *   GET  /live?run=N&seen=N&...            the newest frame of live view: see `live-frames.ts`
 *   POST /frames?name=FILE                 an image file's bytes; answers with its FrameRecord
 */

import { type ContractRouterClient, oc, type } from '@orpc/contract'
import { z } from 'zod'
import { EXPORT_FORMATS } from '../../common/export-formats.ts'
import type { Packed } from '../../common/spectrum.ts'
import type { FoundSkills, Skill } from '../assistant/knowledge/skills/find-skills.ts'
import type { ListedPosition } from '../executor/named-position.ts'
import type { Bar } from '../export/traces/bars.ts'
import type { LabDescription } from '../lab/description.ts'
import type { EngineEvent } from '../lab/event-feed.ts'
import type { ReleasePlan } from '../lab/handover.ts'
import type { PortDescription } from '../lab/ports.ts'
import type { Saved } from '../store/destinations.ts'
import type { Message } from '../store/message-records.ts'
import type { Preset } from '../store/presets.ts'
import type { Checkpoint, FrameRecord, Grant, Remark, Run, Values } from '../store/records.ts'
import type { Routine } from '../store/routine.ts'
import { type Changes, PAGED_KINDS } from '../store/rows.ts'
import type { Mention } from '../store/search.ts'
import type { SpectrumRecord } from '../store/spectra.ts'
import { AnswerInput } from '../tasks/answer-input.ts'
import { DEPARTURES, type Departure } from '../tasks/audience.ts'
import type { Costing } from '../tasks/estimate.ts'
import type { FittedModel } from '../workflows/fitted-model.ts'
import type { ExportPlace, ServedExport } from './exports.ts'
import { memoryContract } from './memory-contract.ts'
import { setupContract } from './setup/contract.ts'

export type { EngineEvent }

/** How remote callers reach the lab's agent. It tells where their tokens are, and holds none. */
export type A2aAccess = {
  readonly urls: readonly string[]
  readonly callers: readonly { readonly name: string; readonly tokenFile: string }[]
}

/** How an MCP client reaches the engine. The token opens nothing but `url`. */
export type McpAccess = { readonly url: string; readonly token: string }

const Id = z.int().positive()
const OneInstrument = z.object({ instrument: z.string() })
const OneRun = z.object({ run: Id })

/** For the record, if nobody pressed Stop. No input, however bad, keeps Stop from happening. */
const StopReason = z
  .object({ reason: z.string().max(200).optional() })
  .optional()
  .catch(undefined)

/** `folder` is where relative paths in the input start. The default is the lab file's folder. */
const Request = z.object({ input: z.unknown().optional(), folder: z.string().optional() })

const SeenValues = z.record(z.string(), z.union([z.number(), z.string()]))

const SomeRows = OneRun.extend({
  kinds: z.array(z.enum(PAGED_KINDS)).max(PAGED_KINDS.length),
  from: z.int().optional(),
  to: z.int().optional(),
})

const WhoseFrames = OneRun.partial().extend({ withAids: z.boolean().default(false) })

const SomeSteps = OneRun.extend({ from: z.int(), to: z.int() })

const FrameIndex = z
  .record(z.string(), z.int())
  .refine((index) => Object.keys(index).length <= 4, 'An index has four axes at most')

const SomeIndices = OneRun.extend({
  first: Id.optional(),
  last: Id.optional(),
  indices: z.array(FrameIndex).max(100),
})

const SpectrumRows = z.object({
  ids: z.array(Id).max(256),
  axis: z.object({ name: z.string(), unit: z.string() }),
  span: z.tuple([z.number(), z.number()]),
  columns: z.int().min(1).max(4096),
})

const skillContract = {
  /** As they are on disk now. `folder` is the user's own, where a new one is saved. */
  list: oc.output(type<FoundSkills & { readonly folder: string }>()),

  /** The text of a SKILL.md for a completed run. Nothing is saved. */
  draft: oc.input(OneRun).output(type<string>()),

  save: oc.input(z.object({ text: z.string() })).output(type<Skill>()),
}

const OneForm = z.object({ workflow: z.string() })
const OnePreset = OneForm.extend({ name: z.string().trim().min(1).max(100) })

/** Inputs that are saved by name, for the lab and not for one experiment. */
const presetContract = {
  list: oc.input(OneForm).output(type<Preset[]>()),

  /** Replaces any of the same name. The input need not be whole. */
  save: oc.input(OnePreset.extend({ input: z.looseObject({}) })).output(type<void>()),

  delete: oc.input(OnePreset).output(type<void>()),
}

const handoverContract = {
  /** What releasing it would do. */
  plan: oc.input(OneInstrument).output(type<ReleasePlan>()),

  /** Makes it safe, unless it is to go `asIs`, and closes it until it is taken back. */
  release: oc
    .input(OneInstrument.extend({ asIs: z.boolean().default(false) }))
    .output(type<ReleasePlan>()),

  /** Connects to it again, moving nothing, and names all that came back with it. */
  takeBack: oc.input(OneInstrument).output(type<string[]>()),
}

/** Each with its token. There are none while the view-only address is closed. */
type Addresses = readonly string[]

const viewOnlyContract = {
  addresses: oc.output(type<Addresses>()),

  /** Listens with a new token, in place of any earlier one. Port 0 is any that is free. */
  open: oc
    .input(z.object({ host: z.string(), port: z.int().min(0).max(65_535).default(0) }))
    .output(type<Addresses>()),

  /** Cuts off whoever is watching. */
  close: oc.output(type<void>()),
}

/** It is started as any call is, with the tool `NAME.live_view`. */
const liveContract = {
  end: oc.output(type<void>()),

  /** A window no longer shows it. It ends unless another does. */
  leave: oc
    .input(z.object({ window: z.string(), why: z.enum(Object.keys(DEPARTURES) as Departure[]) }))
    .output(type<void>()),
}

/**
 * A route that a view-only browser may call: it changes nothing, and gives away no key, token or
 * file of the machine. Every other route is the operator's alone.
 */
const watchable = oc.$meta({ watchable: true })

const Destination = z.object({
  folder: z.string().min(1),
  format: z.enum(EXPORT_FORMATS).optional(),
})

export const contract = {
  lab: watchable.output(type<LabDescription>()),

  /** The serial ports of the engine's computer, and any others that the lab names. Opens none. */
  ports: oc.output(type<PortDescription[]>()),

  /** Connects to an instrument afresh. It moves and repeats nothing, and is refused during a call. */
  reconnect: oc.input(OneInstrument).output(type<void>()),

  handover: handoverContract,

  /** Every run, the open questions and their calls, calls in flight, grants, and the latest frame. */
  overview: watchable.output(type<Changes>()),

  /** One run and its history, which for a branch includes its ancestors' rows up to there. */
  record: watchable.input(OneRun).output(type<Changes>()),

  /** The same rows in pages, newest first. Unlike `record`, it suits a run of any length. */
  pages: watchable.input(OneRun).output(type<AsyncIteratorObject<Changes, unknown, void>>()),

  /** A run and those below it, its inbox and grants, and its latest checkpoint and frames. */
  outline: watchable.input(OneRun).output(type<Changes>()),

  /** Some kinds of its rows in pages, oldest first, from step `from` and before step `to`. */
  rows: watchable.input(SomeRows).output(type<AsyncIteratorObject<Changes, unknown, void>>()),

  /** Of some finished steps: a tally of the routine calls, the other calls, and the marked points. */
  routine: watchable.input(SomeSteps).output(type<Routine>()),

  /** Its measurements from step `from` and before `to`, as the JSON of a list of `PackedPoint`. */
  points: watchable.input(SomeSteps).output(type<Blob>()),

  /** Its notes and named checkpoints, and a flow's log. */
  landmarks: watchable.input(OneRun).output(type<Changes>()),

  /** Of the frames that it took or refers to, or with no `run` of those taken by hand. They rise. */
  frameIds: watchable.input(WhoseFrames).output(type<number[]>()),

  /** The same as the bytes of 32-bit numbers, which suits a series of any length. */
  packedFrameIds: watchable.input(WhoseFrames).output(type<Blob>()),

  /** The newest of its data that has an index. */
  latestIndexed: watchable.input(OneRun).output(type<FrameRecord | null>()),

  /** The first and the newest frame of the series that a frame is part of. */
  seriesAround: watchable
    .input(z.object({ id: Id }))
    .output(type<readonly [FrameRecord, FrameRecord]>()),

  /** Such of its data as there is at these indices, and the record of the first of those. */
  framesAt: watchable.input(SomeIndices).output(type<{ ids: number[]; frame?: FrameRecord }>()),

  /** The runs in whose notes, checkpoint names or conversation any of these words stands. */
  mentions: watchable
    .input(z.object({ words: z.array(z.string().min(1)).max(20, 'Search for 20 words at most') }))
    .output(type<Mention[]>()),

  frame: watchable.input(z.object({ id: Id })).output(type<FrameRecord>()),

  /** Its values are little-endian and of its `dtype`, and those of its axis are float64. */
  spectrum: watchable.input(z.object({ id: Id })).output(type<Packed<SpectrumRecord>>()),

  /** These spectra as the rows of a map: the highest value in each column across `span`, as float32. */
  spectrumRows: watchable.input(SpectrumRows).output(type<Blob>()),

  /** The frames and measurements of the runs below `run`, and the operator's latest frames. */
  mapRows: watchable
    .input(OneRun.partial())
    .output(type<AsyncIteratorObject<Changes, unknown, void>>()),

  /** The spans of a run and of those below it, and then each one that changes, for ever. */
  trace: watchable.input(OneRun).output(type<AsyncIteratorObject<Bar[], unknown, void>>()),

  /** As `position.list` gives them, without making a run. */
  positions: watchable.output(type<ListedPosition[]>()),

  /** Where the parameters that a run and those below it have moved stood when it began. */
  origin: watchable.input(OneRun).output(type<Values>()),

  /** What the model of an optimisation or an adaptive scan makes of its points so far. */
  fittedModel: watchable.input(OneRun).output(type<FittedModel | null>()),

  /**
   * Every change after sequence number `after`, for ever. A `console` also gets readbacks. It counts
   * as somebody who would answer a waiting run, and so does a follower that `attends`.
   */
  events: watchable
    .input(
      z.object({
        after: z.int().nonnegative(),
        console: z.boolean().default(false),
        attends: z.boolean().default(false),
      }),
    )
    .output(type<AsyncIteratorObject<EngineEvent, unknown, void>>()),

  /** How many consoles are following events, and so could answer a question. */
  consoles: oc.output(type<number>()),

  /** Null unless the lab's agent is being served. */
  a2a: oc.output(type<A2aAccess | null>()),

  /** Null if the engine isn't being served. */
  mcp: oc.output(type<McpAccess | null>()),

  /** False at the view-only address. */
  canOperate: watchable.output(type<boolean>()),

  viewOnly: viewOnlyContract,

  live: liveContract,

  memory: memoryContract,
  skills: skillContract,
  presets: presetContract,

  setup: setupContract,

  /** What starting it would cost, or why that would be refused. It makes no run, and sends nothing. */
  estimate: oc.input(Request.extend({ workflow: z.string() })).output(type<Costing>()),

  /** Starts a workflow, or with `queue` lines it up, and returns at once. With `saveTo`, its end exports it. */
  start: oc
    .input(
      Request.extend({
        workflow: z.string(),
        queue: z.boolean().default(false),
        saveTo: Destination.optional(),
      }),
    )
    .output(type<Run>()),

  queue: {
    /** Its first run, and why it is held. The runs' `turn` gives the whole order. */
    state: watchable.output(type<{ first: number | null; heldBecause: string | null }>()),

    start: oc.output(type<void>()),

    /** Lets the present run go on, and no other begin. */
    hold: oc.output(type<void>()),

    /** Puts a run in front of the run `before`, or else last. */
    move: oc.input(OneRun.extend({ before: Id.optional() })).output(type<void>()),
  },

  /** Adds the operator's note to a run. */
  remark: oc
    .input(OneRun.extend({ text: z.string().trim().min(1).max(10_000) }))
    .output(type<Remark>()),

  /** An empty name takes the name away. */
  nameCheckpoint: oc
    .input(z.object({ checkpoint: Id, name: z.string().trim().max(100) }))
    .output(type<Checkpoint>()),

  /** Starts one tool call by the operator as a run, and returns at once. */
  call: oc.input(Request.extend({ tool: z.string() })).output(type<Run>()),

  /** Types into a conversation, running or completed, and answers nothing. With no `run`, a new chat. */
  send: oc
    .input(z.object({ run: Id.optional(), text: z.string(), frames: z.array(Id).default([]) }))
    .output(type<Run>()),

  /** With no `run`, the latest unfinished one. With `from`, a checkpoint, makes a branch. */
  resume: oc.input(z.object({ run: Id.optional(), from: Id.optional() })).output(type<Run>()),

  /**
   * A `waiting` run goes on by itself once answered. Any other must still be resumed. `seen` is where
   * the card showed the instruments, and the answer is refused if that is no longer true.
   */
  answer: oc
    .input(z.object({ question: Id, answer: AnswerInput, seen: SeenValues.optional() }))
    .output(type<void>()),

  /** Takes back a grant that was given with an approval. The very next call is without it. */
  withdraw: oc.input(z.object({ grant: Id })).output(type<Grant>()),

  /** Pauses one run, or all, once its running call has ended. */
  pause: oc.input(OneRun.partial()).output(type<void>()),

  /** Changes what a halted run has yet to do, such as a survey's site. Gives the notice that records it. */
  amend: oc.input(OneRun.extend({ change: z.unknown() })).output(type<Message>()),

  cancel: oc.input(OneRun).output(type<Run>()),

  /** A folder that an export of the run could have. */
  exportPlace: oc.input(OneRun.partial()).output(type<ExportPlace>()),

  /** Writes a run, or with none the images taken by hand, into a new or empty folder of the engine's. */
  export: oc.input(OneRun.partial().extend(Destination.shape)).output(type<ServedExport>()),

  /** The runs that have ended and are yet to be saved, and what came of saving `run`. */
  saving: oc.input(OneRun.partial()).output(type<{ pending: number[]; saved: Saved | null }>()),

  /** Sends the safe state if it is due, and names what has been sent of it and is not confirmed. */
  unsafe: oc.output(type<readonly string[]>()),

  /** How many Stops this engine has had. A command that waits to begin gives up at another. */
  stops: oc.output(type<number>()),

  /** Resolves when all has stopped. `problems` names what Stop could not reach or do. */
  stop: oc.input(StopReason).output(type<{ readonly problems: readonly string[] }>()),
}

export type Api = ContractRouterClient<typeof contract>
