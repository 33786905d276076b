import { setImmediate as yieldThread } from 'node:timers/promises'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import type { Field } from '../../../common/frames/frame.ts'
import { unlessAborted } from '../../../common/signals.ts'
import type { Exposure, Operation } from '../../../instruments/contract.ts'
import { withoutOverloads } from '../../../instruments/reading.ts'
import type { Call } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import type { Budgets } from '../budgets.ts'
import { calibrated } from '../calibration.ts'
import { type CallRequest, NotSent } from '../call-request.ts'
import { STOP_GRACE_MS } from '../guard/brakes.ts'
import type { Guard, Occasion } from '../guard/guard.ts'
import type { LabImager } from '../lab-imager.ts'
import type { LabParameter } from '../lab-parameter.ts'
import type { Lines } from '../lines.ts'
import { lastValuesOf } from '../snapshot.ts'
import { HOUR_MS, type LiveRequest, type Tool } from '../tool.ts'
import type { Toolbox } from '../toolbox.ts'
import { checkFrame } from '../tools/acquisition.ts'
import { aimLive, carriedAlong, checkEdges, lastPositionOf } from './live-field.ts'
import { LiveFrames } from './live-frames.ts'
import { LiveRecord, type LiveResult } from './live-record.ts'

const REVIEW_MS = 200

/** An exposure that ends within this long is let be. To stop an instrument may cost more. */
const PATIENCE_MS = 300

export interface LiveParts {
  readonly store: Store
  readonly toolbox: Toolbox
  readonly guard: Guard
  readonly budgets: Budgets
  readonly lines: Lines
}

/** One unbroken use of the imager: a stream from its start to its end, or a single exposure. */
type Take = {
  readonly isStream: boolean
  readonly cut: AbortController
  readonly over: Promise<unknown>
}

/**
 * One spell of live view, which is one recorded call. A stream is in no instrument's line, and a
 * repeated exposure is in line only while it lasts. Either gives way to any other act.
 */
export class LiveView {
  readonly call: Call
  readonly frames = new LiveFrames()
  readonly #parts: LiveParts
  readonly #request: LiveRequest
  readonly #record: LiveRecord
  readonly #ending = new AbortController()
  #field: Field | undefined
  #take: Take | undefined
  /** Whether an act has come since it joined the line, and so may be waiting behind it. */
  #mustGiveWay = false

  constructor(parts: LiveParts, call: Call, request: LiveRequest) {
    this.call = call
    this.#parts = parts
    this.#request = request
    this.#record = new LiveRecord(parts.store, parts.budgets, call)
  }

  /** Aborts with the sentence that says why. */
  get ended(): AbortSignal {
    return this.#ending.signal
  }

  /** Resolves once it has ended and let go of the imager. A fault fails it, and raises no doubt. */
  async run(stopped: AbortSignal, halted: AbortSignal): Promise<LiveResult> {
    const { store, guard } = this.#parts
    const stopReviewing = store.clock.every(REVIEW_MS, () => this.#review())
    const onSend = ({ text }: Occasion) => {
      this.#take?.cut.abort()
      this.end(text)
    }
    const onHalt = () => {
      if (stopped.aborted) this.#take?.cut.abort()
      // Stop halts its runs a moment before the guard says why.
      queueMicrotask(() => this.end(stopped.aborted ? 'It was cancelled.' : 'Pause was pressed.'))
    }
    guard.on('send', onSend)
    for (const signal of [stopped, halted]) signal.addEventListener('abort', onHalt)

    const failure = await this.#keepTaking().catch((error) => messageOf(error) || 'It failed.')
    stopReviewing()
    guard.off('send', onSend)

    if (failure) this.end(failure)
    const save = () => this.#record.save(String(this.ended.reason))
    const result = await store.insist(save, () => {})
    if (failure) throw new Error(failure)
    return result
  }

  /** The first reason stands. */
  end(reason: string): void {
    this.#ending.abort(reason)
    void this.#release().then(() => this.#unstage())
  }

  /** Ends it if it uses any of these instruments, and resolves when it has let go of them. */
  async endFor(run: number, instruments: readonly string[]): Promise<void> {
    const shared = instruments.find((name) => this.call.instruments.includes(name))
    if (shared === undefined) return

    this.#ending.abort(`Run ${run} needed ${shared}.`)
    await this.#release()
  }

  /**
   * Resolves when this act may be sent. A run's ends live view. The operator's only interrupts it,
   * and a stream goes on through a `set`.
   */
  async makeWayFor({ run, askedBy }: CallRequest, { kind, instruments }: Tool): Promise<void> {
    if (askedBy !== 'operator') return this.endFor(run, instruments)
    if (!instruments.some((name) => this.#inUse.includes(name))) return

    this.#mustGiveWay = true
    if (kind !== 'set' || !this.#take?.isStream) await this.#release()
  }

  async #keepTaking(): Promise<undefined> {
    const { lines } = this.#parts
    try {
      for (;;) {
        await this.frames.wanted(this.ended)
        this.#mustGiveWay = false
        const take = await lines.run(this.#inUse, () => this.#begin(), this.ended)
        await take?.over
        // An instant imager never leaves the thread free by itself, and Stop must get in.
        await yieldThread()
      }
    } catch (error) {
      if (error instanceof NotSent) this.end(error.message)
      if (!this.ended.aborted) throw error
    }
  }

  /** Runs in the instruments' line, which it keeps for an exposure and leaves for a stream. */
  async #begin(): Promise<Take | undefined> {
    const { toolbox, guard, budgets } = this.#parts
    const { imager: name, wanted, settings } = this.#request
    const problem = this.call.instruments.map((each) => toolbox.whyUnusable(each)).find(Boolean)
    if (problem) throw new Error(problem)

    const imager = toolbox.imager(name)
    if (imager.driver.refusal) throw new Error(imager.driver.refusal)

    const isStream = imager.driver.stream !== undefined
    const acquisition = toolbox.tool(`${name}.acquire_image`)
    const [field, exposureMs] = await unlessAborted(
      Promise.all([
        aimLive(imager, wanted, this.#field),
        isStream ? undefined : budgets.exposureOf(acquisition, settings),
        guard.interlocks.check(),
      ]),
      this.ended,
    )
    this.ended.throwIfAborted()
    if (this.#mustGiveWay) return undefined
    this.#field = field

    const cut = new AbortController()
    const operation = { signal: cut.signal, progress() {} }
    const work = this.#record.exposing(exposureMs, () => {
      const using = isStream
        ? this.#stream(imager, field, operation)
        : this.#expose(imager, field, operation)
      return this.#supervise(using, cut)
    })
    const take = { isStream, cut, over: work.finally(() => (this.#take = undefined)) }
    this.#take = take

    if (!isStream) await take.over
    return take
  }

  async #expose(imager: LabImager, field: Field, operation: Operation): Promise<void> {
    const { store, guard } = this.#parts
    const { driver, name } = imager
    const acquire = () => {
      const frame = driver.acquire(field, this.#request.settings, operation)
      return store.clock.deadline(frame, driver.timeoutMs ?? HOUR_MS, name)
    }

    const frame = await guard.interlocks.occupy(this.#inUse, acquire)
    operation.signal.throwIfAborted()
    this.#publish(imager, field, { frame, at: store.clock.now() })
  }

  async #stream(imager: LabImager, field: Field, operation: Operation): Promise<void> {
    const exposures = imager.driver.stream?.(field, this.#request.settings, {}, operation) ?? []

    for await (const { frame, at } of exposures) {
      operation.signal.throwIfAborted()
      const here = { ...field, ...lastPositionOf(imager) }
      checkEdges(imager, here)

      const placed = imager.driver.isCamera ? carriedAlong(frame, field, here) : frame
      this.#publish(imager, here, { frame: placed, at })
      await this.frames.wanted(operation.signal)
    }
    throw new Error(`${imager.name} ended its stream.`)
  }

  /** What is cut short has not failed. One that fails, or won't end, may still be exposing. */
  async #supervise(using: Promise<void>, cut: AbortController): Promise<void> {
    const { clock } = this.#parts.store

    try {
      await unlessAborted(using, cut.signal)
    } catch (error) {
      const hasFailed = !cut.signal.aborted
      cut.abort()

      const ending = using.catch(() => undefined).then(() => true)
      const hasEnded = await clock.deadline(ending, STOP_GRACE_MS, '').catch(() => false)
      if (!hasEnded || error instanceof ContactLost) await this.#brake()
      if (hasFailed) throw error
    }
  }

  #publish(imager: LabImager, { x, y }: Field, { frame, at }: Exposure): void {
    const { name, axes, calibrations, parameters, surroundings } = imager
    checkFrame(name, frame)
    this.#record.frames++

    this.frames.publish({
      frame: calibrated(withoutOverloads(frame), { x, y }, calibrations.current()).frame,
      at,
      source: name,
      settings: this.#request.settings,
      position: axes && lastPositionOf(imager) ? { x, y } : null,
      parameters: lastValuesOf([...parameters, ...surroundings]),
      bitDepth: this.#imager?.driver.bitDepth ?? null,
      isStreamed: imager.driver.stream !== undefined,
      tally: this.#record.tally,
    })
  }

  /** Ends the present take. An exposure that can't be stopped is left to end. */
  async #release(): Promise<void> {
    const { store, guard } = this.#parts
    const take = this.#take
    if (!take) return

    if (take.isStream) take.cut.abort()
    const over = take.over.catch(() => undefined)
    await store.clock.waitAtMost(over, PATIENCE_MS)

    const mustCut = this.#take === take && !take.cut.signal.aborted
    if (mustCut && guard.brakes.canStop(this.#inUse)) {
      take.cut.abort()
      await this.#brake()
    }
    await over
  }

  #unstage(): void {
    const { instruments } = this.#parts.toolbox
    for (const name of this.call.instruments) instruments.get(name)?.unstage?.()
  }

  /** A stop that came after the safe state could halt one of its moves. */
  async #brake(): Promise<void> {
    const { brakes, safeState } = this.#parts.guard
    if (safeState.moving.length === 0) await brakes.apply(this.#inUse)
  }

  /** What an exposure occupies. A camera only looks on, so a stage that is no part of it is free. */
  get #inUse(): string[] {
    const { instruments } = this.#parts.toolbox
    const { driver, axes = {} } = this.#imager ?? {}
    const stages = driver?.isCamera ? Object.values<LabParameter>(axes) : []
    const isFree = (name: string) =>
      stages.some(({ instrument }) => instrument === name) && !instruments.get(name)?.imager

    return this.call.instruments.filter((name) => !isFree(name))
  }

  /** The lab makes it anew whenever an instrument describes itself again. */
  get #imager(): LabImager | undefined {
    return this.#parts.toolbox.imagers.find(({ name }) => name === this.#request.imager)
  }

  /** Also follows a stage that is moved by its own joystick. */
  #review(): void {
    const { store, toolbox } = this.#parts
    const since = store.clock.elapsed() - REVIEW_MS
    const axes = this.#take?.isStream ? Object.values(this.#imager?.axes ?? {}) : []
    void toolbox.reader.refresh(axes.filter(({ last }) => !last.isSince(since)))

    try {
      this.#record.review()
    } catch (error) {
      this.end(messageOf(error))
    }
  }
}
