import type { z } from 'zod'
import type { Clock } from '../common/clock.ts'
import type { Field, Frame, Line } from '../common/frames/frame.ts'
import type { Json, JsonObject } from '../common/json.ts'
import type { Range } from '../common/numbers.ts'
import type { Spectrum } from '../common/spectrum.ts'

/** A number in the parameter's unit, one of its choices, or a text. */
export type Value = number | string

export type { Range, Spectrum }

export type Reading = {
  readonly value: Value
  /** Milliseconds since 1970. */
  readonly at: number
  /**
   * `unreferenced` is a stage that needs homing. It refuses absolute moves. `overload` is beyond
   * what the instrument can measure. The lab itself knows SCPI's code for that, 9.9E37.
   */
  readonly quality: 'good' | 'stale' | 'unreferenced' | 'overload'
}

/** What a driver is given while it carries out one call. */
export interface Operation {
  /** Aborts on Stop or on a timeout. Once it has, the driver sends nothing more. */
  readonly signal: AbortSignal
  progress(fraction: number): void
}

/** What one of a driver's own tools is given. */
export interface ToolOperation extends Operation {
  /** Stores a frame with the call's outcome, and returns its id. Models are shown it. */
  keep(frame: Frame): Promise<number>
  /** A stored frame, by its id. */
  load(frame: number): Promise<Frame>
  /** Shows the operator how the call stands, until the next word or the call's end. */
  tell(text: string): void
}

interface ParameterBase<V extends Value> {
  readonly description: string
  /** How long the readback must stay on target after a write. */
  readonly settleMs?: number
  /**
   * `write` only gives a setpoint, which the readback follows in its own time, as an oven's does.
   * The lab waits for that. `canStop` says whether the instrument's `stop` halts it on the way.
   */
  readonly follows?: { readonly canStop: boolean }
  /** How long a write may take before it is in doubt. The default is a minute. */
  readonly timeoutMs?: number
  /** `read` measures nothing: it gives what was last written, or a stale reading before that. */
  readonly noReadback?: boolean
  /**
   * Another of the instrument's parameters that, while it is `on`, works this one by itself, as an
   * autoshutter does. A safe state that has this one first sets that to `safe`.
   */
  readonly servo?: { readonly parameter: string; readonly on: string; readonly safe: string }
  /**
   * Others of the instrument's parameters that a write may change, as a preset does, each with
   * where any choice is known to put it. They are held to their limits, and read back.
   */
  readonly alsoChanges?: Readonly<Record<string, Readonly<Record<string, Value>>>>
  /** `read` makes a measurement, which may switch a source on. Nothing reads it in passing. */
  readonly measuresWhenRead?: boolean
  /** It has yet to answer, so its kind is a guess. The lab file is held to it once it has. */
  readonly isAway?: boolean
  /** May be called at any time, also during a write. */
  read(): Promise<Reading>
  /**
   * For a value that the instrument updates at its own pace: the time of its last update, in ms
   * since 1970 by the instrument's clock. A run's reading then waits for one made after its move.
   */
  updatedAt?(): Promise<number>
  /** Goes to an absolute target, and resolves when motion has ended. Absent if read-only. */
  write?(target: V, operation: Operation): Promise<void>
}

export interface NumberParameter extends ParameterBase<number> {
  readonly kind: 'number'
  readonly unit: string
  readonly limits?: Range
  /** How far a readback may be from its target. Without it, the lab works one out. */
  readonly tolerance?: number
  /** The readback's last digit, by which it may flicker. */
  readonly resolution?: number
  /** A full turn, such as 360, for an axis on which values that far apart are one place. */
  readonly wraps?: number
  /** If set, a move downward passes its target by this much, so that every move ends upward. */
  readonly overshoot?: number
  /** What a target becomes on its way to the hardware, as by rounding. Limits apply to that. */
  asSent?(target: number): number
  /** Where a move would put those that it `alsoChanges`, as a pseudo axis does its motors. */
  entailed?(target: number): Promise<Readonly<Record<string, number>>>
}

export interface ChoiceParameter extends ParameterBase<string> {
  readonly kind: 'choice'
  readonly choices: readonly string[]
}

/** Any text, such as a file's name or a sample's id. */
export interface TextParameter extends ParameterBase<string> {
  readonly kind: 'text'
  /** The most that it holds, in UTF-8. A longer text is refused, and never cut. */
  readonly maxBytes?: number
}

export type Parameter = NumberParameter | ChoiceParameter | TextParameter

/** What a count gave. Where that is an array, `value` is its sum. */
export type Count = Reading & { readonly spectrum?: Spectrum; readonly frame?: Frame }

/** What measures only when it is told to, such as a counter. */
export interface Detector {
  readonly description: string
  readonly unit: string
  /** How long a count may take before it is in doubt. The default is an hour. */
  readonly timeoutMs?: number
  /** Readies it for a count, if it isn't ready. All of a call's are staged before any counts. */
  stage?(operation: Operation): Promise<void>
  /** Absent if its count time can't be set. */
  setCountTime?(seconds: number, operation: Operation): Promise<void>
  /**
   * Begins a new count, and resolves when that has ended. Detectors that have the very same
   * function here, as a scaler's channels do, are triggered by one call of it.
   */
  trigger(operation: Operation): Promise<void>
  /** What the last count gave. */
  read(): Promise<Count>
}

/** Without `count` it is live view, and goes on until it is ended. */
export type StreamRequest = { readonly count?: number; readonly intervalMs?: number }

/** One frame of a stream. `at` is when it was taken, in ms since 1970. */
export type Exposure = {
  readonly frame: Frame
  readonly at: number
  /** A series calls it once the frame is stored. Its memory may then be freed, or used again. */
  readonly release?: () => void
}

export interface Imager {
  /** The length unit of fields, lines and frames. */
  readonly unit: string
  /** The parameters that it moves to reach a field, as `instrument.name`. */
  readonly axes?: { readonly x: string; readonly y: string }
  /**
   * It can't aim or zoom: every frame covers `defaultField`. The lab itself moves any `axes`, as
   * for a `set`, and then calls `acquire` with their measured position.
   */
  readonly isCamera?: boolean
  /** A camera's `defaultField` is a stand-in, for want of a first picture or of a scale. */
  readonly isSizeGuessed?: boolean
  /** A camera's size in pixels, if it can tell that without taking a picture. */
  readonly sensor?: { readonly width: number; readonly height: number }
  /** Where the edges of a field must stay, beyond the limits of its axes. */
  readonly limits?: { readonly x?: Range; readonly y?: Range }
  /** The size of a field for which none is given. */
  readonly defaultField: Pick<Field, 'width' | 'height' | 'step'>
  /** The bits that its pixels use now, such as 12 of a uint16. Live view warns of saturation by it. */
  readonly bitDepth?: number
  /** Why it must take no image now, with the remedy. */
  readonly refusal?: string
  /** What a pixel takes in all its channels, so that a series which can't fit is refused at once. */
  readonly bytesPerPixel?: number
  /** Further inputs of its tools, such as an exposure. */
  readonly settings?: z.ZodRawShape
  /** How long an acquisition may take before it is in doubt. The default is an hour. */
  readonly timeoutMs?: number
  /** Resolves with the axes at the field's centre. The frame tells its actual geometry. */
  acquire(field: Field, settings: JsonObject, operation: Operation): Promise<Frame>
  lineScan?(line: Line, settings: JsonObject, operation: Operation): Promise<Frame>
  /**
   * Frames at the camera's own pace, with the axes already at the field's centre. A series gives
   * every frame in order, or throws once it has given those that it has. Live view gives the newest
   * frame each time that it is asked. Leaving the loop ends the exposures, as the signal does.
   */
  stream?(
    field: Field,
    settings: JsonObject,
    request: StreamRequest,
    operation: Operation,
  ): AsyncIterable<Exposure>
}

/** A tool of an instrument's own, offered as `instrument.name`. */
export interface InstrumentTool<Input extends JsonObject = JsonObject> {
  readonly name: string
  readonly description: string
  /** `read` changes nothing. The default is `act`. */
  readonly effect?: 'read' | 'act'
  /** Only the operator may call it. No model, workflow or outside agent is offered it. */
  readonly operatorOnly?: boolean
  /**
   * It reaches nothing in this lab, so it neither waits for other calls nor holds them up. It must
   * end its own work when its signal aborts.
   */
  readonly isRemote?: boolean
  readonly input: z.ZodType<Input>
  /** The parameters that it may move, as `instrument.name`. */
  readonly moves?: readonly string[]
  /** How long it may take before it is in doubt. The default is an hour. */
  readonly timeoutMs?: number
  run(input: Input, operation: ToolOperation): Promise<Json>
}

/** What to set, in order, if the engine dies, and the file in which to say how that went. */
export type Entrusted = {
  readonly values: readonly { name: string; value: Value; unit: string; tolerance: number }[]
  readonly reportFile: string
}

/** Something of a library's that the lab file may choose, for Setup to list. */
export type Offer = {
  /** The driver's option that chooses it. Null for a device that is always there. */
  readonly option: 'devices' | 'properties' | 'parameters' | 'detectors' | null
  readonly name: string
  readonly description: string
  /** The parameters and detectors that it gives now. */
  readonly parts: readonly string[]
}

export interface Instrument {
  readonly description: string
  readonly simulated?: boolean
  readonly parameters: Readonly<Record<string, Parameter>>
  /** No detector may have a parameter's name. */
  readonly detectors?: Readonly<Record<string, Detector>>
  readonly imager?: Imager
  readonly tools?: readonly InstrumentTool[]
  /** Other instruments that its calls go through, such as its server. They are held with it. */
  readonly reaches?: readonly string[]
  /**
   * It answers a reading however long a call takes. Otherwise a call may occupy its line, so during
   * one, a stale reading or a ContactLost trips no interlock.
   */
  readonly readsDuringCalls?: boolean
  /** The serial port that the lab file gives it, for the console's list of ports. */
  readonly port?: { readonly path?: string; readonly serialNumber?: string }
  /** Halts all motion and exposure at once. Absent if the hardware can't be stopped. */
  stop?(): Promise<void>
  /** What Stop sets instead, such as a shutter, for an instrument that can't be halted. */
  readonly stopBy?: { readonly parameter: string; readonly value: Value }
  /** For one whose own process outlives a killed engine, and then makes it safe by itself. */
  entrust?(entrusted: Entrusted): void
  /** All that its options could choose, whether they do or not. It changes nothing. */
  offers?(): Promise<readonly Offer[]>
  /** Tries at once to connect afresh, and resolves when that try has ended. It moves nothing. */
  reconnect?(): Promise<void>
  /** A run has let go of it, so its detectors needn't be kept ready. It returns at once. */
  unstage?(): void
  close?(): Promise<void>
}

export interface DriverContext {
  /** The instrument's name in the lab file. */
  readonly name: string
  /** The lab's time. A simulator waits by it, so that it can run faster than life. */
  readonly clock: Clock
  /** Aborts when the lab closes or releases the instrument. A long `connect` should then give up. */
  readonly signal: AbortSignal
  /** A file in which the driver may keep what must outlast a restart. Its folder exists. */
  readonly stateFile: string
  /** The lab file's `python`, and the folder in which environments are made for want of one. */
  readonly python: { readonly interpreter: string | undefined; readonly environments: string }
  /** Resolves a path as the lab file means it: relative to that file, with `~` for home. */
  resolvePath(path: string): string
  /** Another of the lab's instruments, for one that is made of others. */
  instrument(name: string): Promise<Instrument>
  /** A line for the console's live log. It must hold no secret. */
  log(text: string): void
  /**
   * Until it is online again, the instrument's calls are refused with this reason. During `connect`
   * it tells how a long wait stands: the lab then opens without it, and commands wait for it.
   */
  reportOffline(reason: string): void
  /** The lab then reads the instrument's description again, so its members may be getters. */
  reportOnline(): void
}

export interface Driver<Options = unknown> {
  /** The instrument's keys in the lab file, other than `driver`. Objects must be strict. */
  readonly options: z.ZodType<Options>
  /** A try is slow or may disturb the hardware, so one that fails waits for the operator's word. */
  readonly isRetriedOnlyWhenAsked?: boolean
  /**
   * Connecting never moves anything. An InputError puts the instrument out of use. After any other
   * error, the instrument is offline and this is called again later.
   */
  connect(options: Options, context: DriverContext): Promise<Instrument>
}

/** Infers the type of a driver's options from their schema. */
export function defineDriver<Options>(driver: Driver<Options>): Driver<Options> {
  return driver
}
