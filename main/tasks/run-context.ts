import { bytesOfPixels, type Field, type Frame, type Pixels } from '../../common/frames/frame.ts'
import { isJsonObject, type Json, type JsonObject, valueAt } from '../../common/json.ts'
import { unlessAborted } from '../../common/signals.ts'
import type { Value } from '../../instruments/contract.ts'
import { Denied, describeDenial } from '../executor/approvals.ts'
import type { CallRequest, NotSent } from '../executor/call-request.ts'
import type { ImageSource } from '../executor/image-source.ts'
import { agrees, nearestTurn, read } from '../executor/lab-parameter.ts'
import { goodReading } from '../executor/named-position.ts'
import type { Need } from '../executor/pending-call.ts'
import { snapshotOf } from '../executor/snapshot.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { FrameTags } from '../store/frame-table.ts'
import { IN_SEGMENT, lineageOf } from '../store/lineage.ts'
import type { NoticeMessage } from '../store/message-records.ts'
import type {
  Answer,
  Call,
  FrameRecord,
  HistoryRow,
  Measurement,
  QuestionBody,
  Run,
  Values,
} from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import { amendmentsOf } from './amend.ts'
import { bringAbout, putBack, takeUnderConditions } from './bring-about.ts'
import { CallFailed, completeCall, latestAttempt } from './calls.ts'
import { type ChildOptions, runChild } from './child-run.ts'
import type { LabView } from './declaration.ts'
import type { Journal } from './journal.ts'
import { type Computed, type FrameNote, keepFrame, keepImage } from './kept-frames.ts'
import { takeInstruments } from './take-instruments.ts'

const POLL_MS = 50

export type CallOptions = Partial<
  Pick<
    CallRequest,
    'askedBy' | 'needsResult' | 'isTrigger' | 'isRepeat' | 'onFrame' | keyof FrameTags
  >
>

export type NewMeasurement = Omit<Measurement, keyof HistoryRow | 'frame' | 'mark'> &
  Partial<Pick<Measurement, 'frame' | 'mark'>>

/** One channel of a stored frame, by default its first. */
export type LoadFrame = (frame: number, channel?: string) => Promise<Frame>

/** One entry into one step of a run. */
export interface Step<Input extends JsonObject = JsonObject> {
  readonly run: ActiveRun
  readonly input: Input
  readonly journal: Journal
  /** Writes that are committed when the step returns. */
  readonly atCheckpoint: (() => void)[]
}

/**
 * All that a step can do. Each method that returns a promise is an effect: it happens once, and a
 * re-entered step gets its stored result.
 */
export class RunContext<Input extends JsonObject = JsonObject> {
  readonly input: Input
  readonly #step: Step<Input>
  readonly #run: ActiveRun
  readonly #journal: Journal

  constructor(step: Step<Input>) {
    this.input = step.input
    this.#step = step
    this.#run = step.run
    this.#journal = step.journal
  }

  /** Describes the lab's parameters, imagers and tools. */
  get lab(): Toolbox {
    return this.#run.services.toolbox
  }

  /** The effects of the returned context are recorded under `name`, so several can run at once. */
  named(name: string): this {
    const SameKind = this.constructor as new (step: Step<Input>) => this
    return new SameKind({ ...this.#step, journal: this.#journal.named(name) })
  }

  /** Calls a tool, and returns the call whatever its outcome. */
  attempt(tool: string, input: Json, options: CallOptions = {}): Promise<Call> {
    const request = this.#request(tool, input, options)
    const run = this.#run
    const take = (need: Need) => takeUnderConditions(run, request, need)
    return run.busy(() => completeCall(run, request, take))
  }

  /** Calls a tool, and throws CallFailed unless it succeeds. */
  async call(tool: string, input: Json, options: CallOptions = {}): Promise<Call> {
    const call = await this.attempt(tool, input, options)
    if (call.status !== 'succeeded') throw new CallFailed(call)
    return call
  }

  /** Records a call that was asked for and won't be made. */
  decline(tool: string, input: Json, why: NotSent, options: CallOptions = {}): Call {
    const request = this.#request(tool, input, options)
    return latestAttempt(this.#run, request) ?? this.#run.services.executor.decline(request, why)
  }

  /** Returns the measured value. On an axis that wraps, that is given on the target's turn. */
  async set(parameter: string, target: Value): Promise<Value> {
    const { instrument, name } = this.lab.parameter(parameter)
    const { result } = await this.call(`${instrument}.set`, { [name]: target })

    // There is no readback if the operator vouched for a move in doubt.
    const measured = isJsonObject(result) ? result[name] : undefined
    if (typeof measured !== 'number') return typeof measured === 'string' ? measured : target
    return nearestTurn(this.lab.parameter(parameter), measured, Number(target))
  }

  /** Null if the reading is not a finite number, or not a good one. */
  async read(parameter: string): Promise<Value | null> {
    const { instrument, name } = this.lab.parameter(parameter)
    const { result } = await this.call(`${instrument}.read`, { parameters: [name] })

    const value = valueAt(result, name)
    const isGood = valueAt(result, `quality.${name}`) === undefined
    return isGood && (typeof value === 'number' || typeof value === 'string') ? value : null
  }

  /** What is left out of the field is as for `acquire_image`. */
  async acquire(
    imager: string,
    field: Partial<Field> = {},
    labels: FrameTags['labels'] = {},
    options: Omit<CallOptions, 'labels'> = {},
  ): Promise<FrameRecord> {
    const { frames } = await this.call(`${imager}.acquire_image`, field, { ...options, labels })
    return this.frame(Number(frames[0]))
  }

  /**
   * Whatever `work` measures, itself or through a child, is measured with these settings and the
   * workflow's `during` in force, however the run is interrupted. Only what is lacking is sent. It
   * is not for effects that run side by side.
   */
  async under<Result>(settings: Values, work: () => Promise<Result>): Promise<Result> {
    const { conditions } = this.#run
    const outer = conditions.settings
    conditions.settings = { ...outer, ...settings }
    try {
      return await work()
    } finally {
      conditions.settings = outer
    }
  }

  /** Sets those of these values that are lacking, in as few calls as it can. */
  async ensure(values: Values): Promise<void> {
    const run = this.#run
    const cause = { ...this.#journal.place, key: this.#journal.nextKey('ensure') }

    await this.#journal.remember('ensured', async () => {
      await run.busy(() => takeInstruments(run).then(() => bringAbout(run, cause, values)))
      return null
    })
  }

  /** Puts back the workflow's `during` until the next measurement, as before a move. */
  putBack(): Promise<void> {
    return this.#run.busy(() => putBack(this.#run))
  }

  /** Where a parameter of the grant's instruments is now, without a call. */
  position(parameter: string): Promise<Value> {
    return this.#journal.remember('position', async () => {
      await takeInstruments(this.#run)
      const known = this.#run.services.store.positions.find(this.#run.id, parameter)
      return known?.latest ?? (await read(this.lab.parameter(parameter))).value
    })
  }

  /** As `position`, for what an instrument moves by itself: it is read, and taken as the run's own. */
  follow(parameter: string): Promise<Value> {
    const { services, sponsors } = this.#run
    const runs = sponsors.map(({ run }) => run)

    return this.#journal.remember('position', async () => {
      services.store.positions.forget(runs, [parameter])
      await takeInstruments(this.#run)
      const value = await goodReading(this.lab, this.lab.parameter(parameter))
      services.store.positions.update(runs, { [parameter]: value })
      return value
    })
  }

  /** Whether a parameter comes to read this value within so long. The run keeps its instruments. */
  reaches(id: string, value: Value, withinMs: number): Promise<boolean> {
    const { services, halted } = this.#run
    const { clock } = services
    const parameter = this.lab.parameter(id)

    return this.#journal.remember('reading', async () => {
      const end = clock.elapsed() + withinMs
      for (;;) {
        const { [id]: now } = await snapshotOf([parameter])
        if (now !== undefined && agrees(parameter, now, value)) return true
        if (clock.elapsed() >= end) return false
        await clock.sleep(POLL_MS, { signal: halted })
      }
    })
  }

  /** What `pick` makes of the changes that the operator has made to the run so far, oldest first. */
  amendments<Result extends Json>(pick: (changes: readonly Json[]) => Result): Promise<Result> {
    const { services, id } = this.#run
    return this.#journal.remember('amendments', async () => pick(amendmentsOf(services.store, id)))
  }

  /** Where a parameter was when the run began. A grant that `returns` lets it go back there. */
  origin(parameter: string): Value {
    const known = this.#run.services.store.positions.find(this.#run.id, parameter)
    if (!known) throw new Error(`${parameter} gave no good reading when the run began.`)
    return known.origin
  }

  /** A frame by its id, or an image file as a new frame. `channel` picks one of a file's several. */
  image(source: ImageSource, channel?: string): Promise<FrameRecord> {
    return keepImage(this.#run, this.#journal, source, channel)
  }

  /** Stores a frame that was computed from others. */
  keep(
    make: (load: (frame: number) => Promise<Frame>) => Promise<Computed>,
    note: FrameNote,
  ): Promise<FrameRecord> {
    const { frames } = this.#run.services.store
    return keepFrame(this.#run, this.#journal, () => make((id) => frames.load(id)), note)
  }

  frame(id: number): FrameRecord {
    return this.#run.services.store.frames.get(id)
  }

  /** The data that was taken in the same step as a point. One that was retaken comes later. */
  framesBeside({ run, step }: Measurement): FrameRecord[] {
    const condition = `run = ? AND step = ? AND role = 'data' ORDER BY id`
    return this.#run.services.store.frames.where(condition, run, step)
  }

  /** For `keep` and `analyse`: fills `into` with one channel of a frame, unless the run is halted. */
  readInto(frame: number, channel: number, into: Pixels): Promise<void> {
    this.#run.halted.throwIfAborted()
    return this.#run.services.store.frames.readChannel(frame, channel, bytesOfPixels(into))
  }

  /** Computes from stored frames. Anything long inside `work` belongs in the worker. */
  analyse<Result extends Json>(work: (load: LoadFrame) => Promise<Result>): Promise<Result> {
    return this.#journal.remember('analysis', () =>
      unlessAborted(work(this.#load), this.#run.halted),
    )
  }

  /** Adds a point to a curve when the step ends. */
  record(measurement: NewMeasurement): void {
    const { measurements } = this.#run.services.store
    const mark = measurement.mark ?? (this.#run.onlyWatches ? this.#run.lease.darkness : null)
    const fields = { frame: null, ...measurement, mark }
    this.#step.atCheckpoint.push(() => measurements.append(this.#journal.place, fields))
  }

  /** Marks an earlier point as bad when the step ends. One from before a branch is left as it is. */
  mark({ id, run }: Measurement, mark: string): void {
    const { measurements } = this.#run.services.store
    if (run === this.#run.id) this.#step.atCheckpoint.push(() => measurements.update(id, { mark }))
  }

  /** The points of a curve that earlier steps recorded, oldest first. */
  measurements(series: string): Measurement[] {
    const { store } = this.#run.services
    const condition = `${IN_SEGMENT} AND series = @series ORDER BY step, id`
    const lineage = lineageOf(store, this.#run.id)
    return lineage.flatMap((segment) => store.measurements.where(condition, { ...segment, series }))
  }

  /** The point that was recorded so many steps before this one. It costs the same in any run. */
  recorded(series: string, stepsAgo: number): Measurement | undefined {
    const { store } = this.#run.services
    const step = this.#journal.place.step - stepsAgo
    const run = lineageOf(store, this.#run.id).find(({ before }) => step < before)?.run
    return store.measurements.first('run = ? AND step = ? AND series = ?', run, step, series)
  }

  /** Waits for the operator's answer in words. */
  async ask(text: string): Promise<string> {
    const { answer } = await this.#put(text, { kind: 'text' })
    return answer.kind === 'text' ? answer.text : ''
  }

  /** Tells the operator, wherever they are: in the run, on the desktop and by the webhook. */
  alert(text: string): Promise<void> {
    return this.log({ role: 'notice', text, forOperator: true, urgent: true })
  }

  /** Keeps a banner up in the console, until it is given an empty text. */
  showAlarm(text: string): void {
    this.#run.services.emit({ kind: 'alarm', run: this.#run.id, text })
  }

  /** Presses Stop, which halts this run too. Resolves with what could not be made safe. */
  stopLab(reason: string): Promise<readonly string[]> {
    const { surroundings } = this.#run
    return this.#journal.remember('stop', () => {
      surroundings.stop(reason)

      // Joins the Stop just begun, which itself can't end before this step has.
      return surroundings.safety.stop(reason)
    })
  }

  /** Says that the run is about to end with its work undone, so that the lab is made safe. */
  runOutOfRounds(): void {
    this.#run.ranOutOf = 'rounds'
  }

  /** Waits for the operator to read `document`, and to approve or deny going on. */
  async gate(text: string, document: string): Promise<Answer> {
    return (await this.#put(text, { kind: 'gate', document })).answer
  }

  /** As `gate`, but a denial throws, and resuming the failed run asks again. */
  async requireApproval(text: string, document: string, form?: { isCode: true }): Promise<void> {
    const { question, answer } = await this.#put(text, { kind: 'gate', document, ...form })
    if (answer.kind === 'approve') return

    this.#run.services.store.questions.spend(question.id)
    throw new Denied(describeDenial(answer))
  }

  /** Adds a message to the record at once. */
  async log(body: NoticeMessage): Promise<void> {
    const { messages } = this.#run.services.store
    await this.#journal.write(
      'log',
      async () => () => messages.append(this.#journal.place, { body }).id,
    )
  }

  /** Settles something from the lab or the record as they are now, and keeps to it on re-entry. */
  decide<Result extends Json>(
    work: (lab: LabView, folder: string) => Promise<Result>,
  ): Promise<Result> {
    const run = this.#run
    return this.#journal.remember('decision', () => run.busy(() => work(run.services, run.folder)))
  }

  /** The time, in ms since 1970. Setting the computer's clock doesn't move it while the run goes on. */
  now(): Promise<number> {
    return this.#journal.remember('now', async () => this.#run.clock.now())
  }

  /** `time` is as `now` gives it. `longestMs` guards against a clock set back before a restart. */
  async sleepUntil(time: number, longestMs = Infinity): Promise<void> {
    const run = this.#run
    await this.#journal.remember('sleep', async () => {
      await run.sleepUntil(Math.min(time, run.clock.now() + longestMs))
      return null
    })
  }

  /** Runs another workflow, and returns its run once that has ended, well or not. */
  child(workflow: string, input: Json, options?: ChildOptions): Promise<Run> {
    return this.#run.busy(() => runChild(this.#run, this.#journal, workflow, input, options))
  }

  /** The call that made a child fail, if one did. Throwing CallFailed with it lets both resume. */
  failedCallOf({ failedCall }: Run): Call | undefined {
    return failedCall === null ? undefined : this.#run.services.store.calls.get(failedCall)
  }

  readonly #load: LoadFrame = (id, channel) => {
    const { frames } = this.#run.services.store
    return frames.load(id, channel === undefined ? frames.get(id).channels.slice(0, 1) : [channel])
  }

  async #put(text: string, body: QuestionBody) {
    const { place } = this.#journal
    const key = `${place.step}/${this.#journal.nextKey('question')}`
    this.#run.halted.throwIfAborted()

    const question = this.#run.services.store.questions.ask(place, { key, text, body })
    return { question, answer: await this.#run.busy(() => this.#run.waitFor(question)) }
  }

  #request(tool: string, input: Json, options: CallOptions): CallRequest {
    const key = this.#journal.nextKey('call')
    return { ...this.#journal.place, key, tool, input, askedBy: 'workflow', ...options }
  }
}
