import type { z } from 'zod'
import type { Clock } from '../../common/clock.ts'
import type { Field, Frame } from '../../common/frames/frame.ts'
import type { Json, JsonObject } from '../../common/json.ts'
import type { Exposure, Operation, Spectrum } from '../../instruments/contract.ts'
import type { FrameOrigin, FrameTable } from '../store/frame-table.ts'
import type { Ancestry } from '../store/lineage.ts'
import type { Move, Values } from '../store/records.ts'
import type { SpectrumOrigin, StoredSpectrum } from '../store/spectra.ts'
import type { Place } from '../store/table.ts'

/** What a tool says of a frame. Its call tells the rest. */
export type ToolsOrigin = Omit<FrameOrigin, 'run' | 'step' | 'labels'>

export type SeriesFrame = Omit<Exposure, 'at'> & { readonly origin: ToolsOrigin }

/** What the executor gives a tool while it runs. */
export interface ToolContext extends Operation {
  /** The run and the step that made the call. */
  readonly place: Place
  readonly clock: Clock
  ancestry(): Ancestry
  inputOf(run: number): Json
  /** The parameters that the run was granted to set. */
  readonly uses: readonly string[]
  /** When the lab's last act ended, by the clock's `elapsed`. The operator's call isn't told. */
  readonly actedAt?: number
  readonly isRepeat?: boolean
  /** Stores a frame with the call's outcome, and returns its id. */
  saveFrame(frame: Frame, origin: ToolsOrigin): Promise<number>
  /** For a `series`. Stores frames as they come, and keeps them however the call ends. */
  saveSeries(frames: AsyncIterable<SeriesFrame>): Promise<JsonObject>
  loadFrame(id: number, channels?: readonly string[]): Promise<Frame>
  /** For a mosaic, which may be too large to load. */
  readonly frames: Pick<FrameTable, 'get' | 'region'>
  /** Stores a spectrum with the call's outcome, and returns its id. */
  saveSpectrum(spectrum: Spectrum, origin: Omit<SpectrumOrigin, keyof Place>): number
  loadSpectrum(id: number): StoredSpectrum
  /** Shows the operator how the call stands. */
  tell(text: string): void
  /** Reports where parameters were measured to be. */
  readBack(values: Values): void
  /** For a `live` tool. Resolves when live view has ended. */
  showLive(request: LiveRequest): Promise<Json>
}

export type LiveRequest = {
  readonly imager: string
  /** Only an imager with no axes is given a centre. */
  readonly wanted: Partial<Field>
  readonly settings: JsonObject
}

/** One call, worked out but not sent. Making a plan may read an instrument, and nothing more. */
export interface Plan {
  /** The input with all that was relative or left out resolved. Planning it gives this plan. */
  readonly sent: JsonObject
  readonly summary: string
  readonly moves: readonly Move[]
  /** After this long, an act is in doubt and a read has failed. */
  readonly timeoutMs: number
  /** How long it has to end after Stop, if it needs longer than most. */
  readonly graceMs?: number
  readonly series?: SeriesPlan
  run(context: ToolContext): Promise<Json>
}

/** Each frame counts as an acquisition. What isn't known of their size is undefined. */
export type SeriesPlan = {
  readonly count: number
  readonly source: string
  readonly pixels: number | undefined
  readonly bytesPerPixel: number | undefined
}

export interface Tool<Input extends JsonObject = JsonObject> {
  readonly name: string
  readonly description: string
  /** `read` changes nothing. `act` moves, exposes, writes or runs code. */
  readonly effect: 'read' | 'act'
  /**
   * A `set` can be confirmed by reading back. An `acquisition` can be retaken, and a `series` of
   * them can't. A `live` view shares its instruments with other calls.
   */
  readonly kind?: 'set' | 'acquisition' | 'series' | 'live'
  /** The tool whose work it does over and over. What denies or limits that holds for this too. */
  readonly repeats?: string
  /**
   * For an instrument's own act, which is never retaken. `surely` counts against the budget as an
   * acquisition does. `perhaps` counts if it brings a frame, and needs some budget to be left.
   */
  readonly exposes?: 'surely' | 'perhaps'
  /** An act that can reach no instrument. No interlock holds it, and a read-only lab has it. */
  readonly isClerical?: boolean
  /** Its input says all that it does, so no grant covers it, and no `*` in the lab file allows it. */
  readonly runsCode?: boolean
  /** Only the operator may call it. No model, workflow or outside agent is offered it. */
  readonly operatorOnly?: boolean
  readonly input: z.ZodType<Input>
  /** The instruments that it reaches. With none, it doesn't queue. */
  readonly instruments: readonly string[]
  /** Parameters that it moves to values which can't be known beforehand. */
  readonly disturbs?: readonly string[]
  /** Throws InputError to refuse. `folder` is where relative paths start. */
  plan(input: Input, folder: string): Promise<Plan>
}

/** Infers the type of a tool's input from its schema. */
export function defineTool<Input extends JsonObject>(tool: Tool<Input>): Tool<Input> {
  return tool
}

export const MINUTE_MS = 60_000
export const HOUR_MS = 60 * MINUTE_MS
