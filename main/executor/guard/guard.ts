import { EventEmitter, setMaxListeners } from 'node:events'
import type { Clock } from '../../../common/clock.ts'
import type { Call, Values } from '../../store/records.ts'
import type { SafeChanges } from '../../store/safe-state-changes.ts'
import type { SafeTry } from '../../store/safe-state-record.ts'
import { instrumentOf } from '../lab-parameter.ts'
import { READ_ONLY, withEntailed } from '../restrictions.ts'
import type { Toolbox } from '../toolbox.ts'
import { Brakes } from './brakes.ts'
import { type Interlock, Interlocks } from './interlocks.ts'
import type { SafeSetting } from './safe-setting.ts'
import { SafeState } from './safe-state.ts'

/** How long Stop waits for the safe state before it says what is not yet confirmed. */
export const CONFIRM_MS = 3000

/** How long a safe value that has met no fault may take before the operator is told. */
const QUIET_MS = 2000
const WATCH_INTERVAL_MS = 200
const FIRST_READING_MS = 500

/** Why the safe state is sent. `stop` and `trip` halt every instrument, and `lapse` only a call's. */
export type Occasion = { readonly kind: 'stop' | 'trip' | 'lapse'; readonly text: string }

export type Act = Pick<Call, 'run' | 'askedBy' | 'instruments' | 'moves'>

interface GuardEvents {
  /** The safe state is on its way. */
  send: [occasion: Occasion, changes: SafeChanges]
  try: [attempt: SafeTry]
  /** `warning` has changed. */
  warning: []
  /** An act is about to be recorded. A listener that throws keeps it from being sent. */
  arm: []
  /** A run's call has taken a parameter past its limits. */
  breach: [reason: string]
  /** An act is taking a parameter away from its safe value. */
  leave: [parameter: string, act: Act]
  /** Instruments have been released, and their safe values with them. */
  forget: []
}

/** Owns the interlocks and the safe state. No database, queue or readback lies in its path. */
export class Guard extends EventEmitter<GuardEvents> {
  readonly interlocks: Interlocks
  readonly brakes: Brakes
  readonly safeState: SafeState
  /** What is overdue of the safe state. Empty if nothing is. */
  warning = ''

  readonly #toolbox: Toolbox
  readonly #clock: Clock
  readonly #isReadOnly: boolean
  readonly #acts = new Set<Act>()
  /** The instruments that have had an act since they were last stopped. */
  readonly #disturbed = new Set<string>()
  readonly #sequences = new Map<string, Promise<void>>()
  #next = newInterruption()
  #sentAt = Number.NEGATIVE_INFINITY
  #isClosed = false

  constructor(toolbox: Toolbox, interlocks: readonly Interlock[], isReadOnly: boolean) {
    super()
    this.#toolbox = toolbox
    this.#clock = toolbox.clock
    this.#isReadOnly = isReadOnly
    this.brakes = new Brakes(toolbox.instruments, toolbox.clock)
    this.interlocks = new Interlocks(interlocks, toolbox)
    this.interlocks.on('trip', () => this.#onTrip())
    this.safeState = new SafeState(toolbox, {
      onTry: (attempt) => this.#onTry(attempt),
      onLate: (setting) => this.#onLate(setting),
    })
  }

  get safeValues(): Values {
    return this.#toolbox.safeValues
  }

  get hasSafeState(): boolean {
    return !this.#isReadOnly && Object.keys(this.safeValues).length > 0
  }

  /** Aborts, with the reason, when an interlock next trips or the safe state is next sent. */
  get nextInterruption(): AbortSignal {
    return this.#next.signal
  }

  /** Why runs must wait: a safe value that is still being tried would land in the midst of them. */
  get whyHeld(): string {
    const tried = this.safeState.unconfirmed.filter(({ id }) => !this.#toolbox.whyOffline(id))
    return tried.map((setting) => this.safeState.describe(setting)).join(' ')
  }

  /** What the safe state would change now, going by the last readings, that a run could want back. */
  get changes(): SafeChanges {
    const { safeState, interlocks } = this

    const changes = Object.keys(this.safeValues)
      .filter((id) => !safeState.isSeenSafe(id) && !this.#toolbox.whyOffline(id))
      .filter((id) => !this.isLeftToServo(id))
      .map((id) => [id, safeState.unsafeValueOf(id) ?? null] as const)
      .filter(([id, was]) => was === null || !interlocks.wouldTrip(id, was))
    return Object.fromEntries(changes)
  }

  /** A shutter under its autoshutter: to find it closed is no warning, and open no setting. */
  isLeftToServo(id: string): boolean {
    const servo = this.#toolbox.servoOf(id)
    if (!servo || this.#toolbox.parameter(id).driver.kind !== 'choice') return false
    return this.#toolbox.parameter(servo.id).last.good?.value === servo.on
  }

  /** Begins to watch. The safe parameters are read first, so that a trip's changes can be undone. */
  async start(): Promise<void> {
    if (this.hasSafeState) await this.#clock.waitAtMost(this.safeState.readAll(), FIRST_READING_MS)
    this.interlocks.start()
    void this.#keepWatching()
  }

  /** Sends the safe state, instruments side by side. Resolves with what could not be stopped. */
  async secure(occasion: Occasion, changes = this.changes): Promise<string[]> {
    if (this.#isReadOnly) return [`${READ_ONLY} Stop sent nothing.`]

    const names = [...this.#toolbox.instruments.keys()]
    const braked = names.filter((name) => this.#needsBrake(name, occasion))
    const stops = new Map(braked.map((name) => [name, this.#brake(name)]))

    for (const name of names) {
      const stopping = Promise.all(this.#toolbox.withReached([name]).map((it) => stops.get(it)))
      this.#sequences.set(name, this.safeState.send(name, occasion.text, stopping))
    }
    this.#announce(occasion, changes)
    return (await Promise.all(stops.values())).flat()
  }

  /** Sends the safe values of these instruments alone, on which no call is under way. */
  async secureOnly(names: readonly string[], text: string): Promise<void> {
    const changes = Object.entries(this.changes).filter(([id]) => names.includes(instrumentOf(id)))
    for (const name of names) {
      this.#sequences.set(name, this.safeState.send(name, text, Promise.resolve()))
    }

    this.#sentAt = this.#clock.elapsed()
    this.#interrupt(text)
    this.emit('send', { kind: 'lapse', text }, Object.fromEntries(changes))
    await this.hasSent(names)
  }

  /** Ends the tries at what has been released. None of it is sent when it is taken back. */
  forgetReleased(): void {
    this.safeState.keepOnly(Object.keys(this.safeValues))
    this.#reviewWarning()
    this.emit('forget')
  }

  /** As `secure`, for an occasion that needs nothing done if the lab is safe already. */
  ensureSafe(text: string): void {
    const isSafe = this.safeState.isInForce && this.#disturbed.size === 0
    if (this.hasSafeState && !isSafe && !this.#isClosed) void this.secure({ kind: 'lapse', text })
  }

  /** Resolves when these instruments have been stopped, and their safe values begun. */
  async hasSent(instruments: readonly string[]): Promise<void> {
    await Promise.all(instruments.map((name) => this.#sequences.get(name)))
  }

  /** Resolves when nothing is left for `whyHeld` to say. */
  async released(signal: AbortSignal): Promise<void> {
    while (this.whyHeld) await this.#clock.sleep(WATCH_INTERVAL_MS, { signal })
  }

  /** Runs an act. One that Stop could not halt may undo the safe state, which is then sent again. */
  async during<Result>(act: Act, work: () => Promise<Result>): Promise<Result> {
    const [sentAt, before] = [this.#sentAt, this.#unsafe]
    this.#noteStart(act)

    try {
      return await work()
    } finally {
      this.#acts.delete(act)
      for (const id of this.#leftBy(act)) this.safeState.noteLeaving(id, this.#clock.elapsed())
      if (sentAt !== this.#sentAt) this.safeState.recheck()

      // An instrument's own tool announces no moves, but is read back.
      const left = act.moves.length > 0 ? [] : this.#unsafe.filter((id) => !before.includes(id))
      for (const id of left) this.emit('leave', id, act)
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true
    this.interlocks.close()
    await this.safeState.close()
  }

  get #unsafe(): string[] {
    const ids = Object.keys(this.safeValues)
    return ids.filter((id) => this.safeState.unsafeValueOf(id) !== undefined)
  }

  /** The parameters that an act takes away from their safe values. */
  #leftBy({ moves }: Act): string[] {
    return withEntailed(moves)
      .filter(({ parameter }) => parameter in this.safeValues)
      .filter(({ parameter, to }) => !this.safeState.isSafe(parameter, to))
      .map(({ parameter }) => parameter)
  }

  #noteStart(act: Act): void {
    const left = this.#leftBy(act)
    for (const id of left) this.safeState.noteLeaving(id, Number.POSITIVE_INFINITY)
    this.#acts.add(act)
    for (const name of act.instruments) this.#disturbed.add(name)

    for (const { parameter } of withEntailed(act.moves)) {
      const isLeaving = left.includes(parameter)
      if (isLeaving || act.askedBy === 'operator') this.safeState.release(parameter)
      if (isLeaving) this.emit('leave', parameter, act)
    }
    this.#reviewWarning()
  }

  /** A second Stop doesn't halt the safe state's own move, unless something else has been sent. */
  #needsBrake(name: string, { kind }: Occasion): boolean {
    if (kind === 'lapse') return [...this.#acts].some((act) => act.instruments.includes(name))

    const lines = this.#toolbox.withReached([name])
    const busy = this.#toolbox.withReached(this.safeState.moving.map(({ id }) => instrumentOf(id)))
    return lines.some((it) => this.#disturbed.has(it)) || !lines.some((it) => busy.includes(it))
  }

  async #brake(name: string): Promise<string[]> {
    if (this.#toolbox.isReleased(name)) {
      return [`Stop can't reach ${name}: it is released. Stop it in its own software.`]
    }

    const problems = await this.brakes.apply([name])
    if (this.brakes.hasStandIn(name)) return []

    const isUnknown = !this.brakes.canStop([name]) && this.#toolbox.whyOffline(name) !== undefined
    return isUnknown ? [`Stop can't reach ${name}: it is not connected.`] : problems
  }

  #announce(occasion: Occasion, changes: SafeChanges): void {
    this.#disturbed.clear()
    if (this.hasSafeState) this.#sentAt = this.#clock.elapsed()
    if (this.hasSafeState || occasion.kind === 'trip') this.#interrupt(occasion.text)
    this.emit('send', occasion, changes)
  }

  #interrupt(reason: string): void {
    const interrupted = this.#next
    this.#next = newInterruption()
    interrupted.abort(reason)
  }

  #onTrip(): void {
    const text = this.interlocks.reason
    if (this.#isReadOnly) this.#interrupt(text)
    else void this.secure({ kind: 'trip', text })
  }

  #onLate({ id, occasion: text }: SafeSetting): void {
    this.#interrupt(text)
    this.emit('send', { kind: 'lapse', text }, { [id]: this.safeState.unsafeValueOf(id) ?? null })
  }

  #onTry(attempt: SafeTry): void {
    this.emit('try', attempt)
    this.#reviewWarning()
  }

  #reviewWarning(): void {
    const { safeState } = this
    const isLate = this.#clock.elapsed() - this.#sentAt > QUIET_MS
    const overdue = safeState.unconfirmed.filter(({ problem }) => problem || isLate)
    const warning = overdue.map((setting) => safeState.describe(setting)).join(' ')
    if (warning === this.warning) return

    this.warning = warning
    this.emit('warning')
  }

  /** The safe state is sent without reading, so what it changes must be known beforehand. */
  async #keepWatching(): Promise<void> {
    while (!this.#isClosed) {
      if (this.hasSafeState) void this.safeState.readAll()
      this.#reviewWarning()
      await this.#clock.sleep(WATCH_INTERVAL_MS, { keepsAlive: false })
    }
  }
}

function newInterruption(): AbortController {
  const controller = new AbortController()
  setMaxListeners(0, controller.signal)
  return controller
}
