import { setMaxListeners } from 'node:events'
import { setImmediate as yieldThread } from 'node:timers/promises'
import type { Json, JsonObject } from '../../common/json.ts'
import { unlessAborted } from '../../common/signals.ts'
import type { Model } from '../assistant/models/model.ts'
import { type Caller, type Intent, NotSent, type Sponsor } from '../executor/call-request.ts'
import type { Answer, GrantTerm, Question, Run, RunStatus } from '../store/records.ts'
import { Forecast } from './forecast.ts'
import { instrumentsIn } from './grant-terms.ts'
import type { Halt } from './halt.ts'
import { type Holder, Holds } from './lease/holds.ts'
import { mayBeInTheDark } from './lease/in-the-dark.ts'
import { watchedBy } from './lease/outside-changes.ts'
import { presentFolder } from './moved-folder.ts'
import { holdInTurn } from './relatives.ts'
import { type Remit, whyOutside } from './remit.ts'
import { isRemote } from './remote-request.ts'
import { setStatus } from './run-rows.ts'
import type { Safety } from './safety.ts'
import type { Services } from './services.ts'
import { SteadyClock } from './steady-clock.ts'
import type { Workflow } from './workflow.ts'

/** Where waits differ, the first of these is shown: a run that will wake by itself is running. */
const RESTING: readonly RunStatus[] = ['running', 'waiting', 'queued']

/** A run that sleeps for longer lets go of its instruments. */
const LONG_SLEEP_MS = 10_000
const READ_AHEAD_MS = 3000

/** What a run needs of the task manager. */
export interface Surroundings {
  readonly services: Services
  /** The lab's instruments. A child borrows its parent's instead. */
  readonly holds: Holds
  readonly safety: Safety
  /** Every run that is being carried out. */
  readonly all: readonly ActiveRun[]
  workflowOf(run: Run): Workflow
  /** Runs a child until it ends or halts. */
  launch(run: Run, parent: ActiveRun): Promise<void>
  /** The operator's Stop. `reason` is why the queue is then held. */
  stop(reason: string): void
  /** A step has thrown, and the run is about to be recorded as failed. */
  onFailure(run: ActiveRun): void
  /** Deals with what has moved since the run last held its instruments. */
  comeBack(run: ActiveRun, instruments: readonly string[], intent: Intent): Promise<void>
}

/** A run that this engine is carrying out: how it is halted, what it holds, and its status. */
export class ActiveRun implements Caller, Holder {
  readonly id: number
  /** The run at the top of its family. */
  readonly root: number
  readonly launchedAt = performance.now()
  readonly folder: string
  readonly workflow: Workflow
  readonly surroundings: Surroundings
  readonly sponsors: readonly Sponsor[]
  readonly children = new Set<ActiveRun>()
  readonly isNumerical: boolean
  readonly remit: Remit
  readonly forecast = new Forecast()
  readonly clock = new SteadyClock()

  /** What a numerical workflow's grant reaches. It takes them all at once. */
  instruments: readonly string[] = []

  /** The parameters that its grant lets it set. */
  uses: readonly string[] = []

  /** It is in the background, and its grant is only to read. */
  onlyWatches = false

  /** What it has used up, if that is why it ends or pauses. */
  ranOutOf: 'rounds' | 'its budget' | undefined

  /** Whether it has compared the instruments with its readbacks since others could have moved them. */
  hasLooked = false

  /** Nothing but a sleep has come between now and its last look. */
  hasOnlySlept = false

  /** How often the lab had written each parameter at that look. */
  writesSeen: ReadonlyMap<string, number> | undefined

  /** Whether an interlock has tripped under it or held it, so that it is owed an open shutter. */
  hasMetTrip = false

  readonly #parent: ActiveRun | undefined
  /** Whose grants it may use: its parent's, unless that is in the background. */
  readonly #sponsor: ActiveRun | undefined
  /** Whose instruments it borrows: its sponsor's, if that lends them. */
  readonly #lender: ActiveRun | undefined
  readonly #stop = new AbortController()
  readonly #halt = new AbortController()
  readonly #lent = new Holds()
  #haltedBy: Halt | undefined
  readonly #busy = new Set<Promise<unknown>>()
  #comingBack: Promise<void> | undefined
  #followers = 0
  readonly #waits = new Set<{ readonly status: RunStatus }>()

  constructor(run: Run, workflow: Workflow, surroundings: Surroundings, parent?: ActiveRun) {
    this.id = run.id
    this.root = parent?.root ?? run.id
    this.folder = presentFolder(run.folder, surroundings.services.lab.folder)
    this.workflow = workflow
    this.surroundings = surroundings
    this.isNumerical = workflow.grant !== undefined && !workflow.background
    this.remit = workflow.remit?.(run.input as JsonObject) ?? {}
    this.#parent = parent
    this.#sponsor = parent?.workflow.background ? parent.#sponsor : parent
    this.#lender =
      this.#sponsor?.lendsTo(workflow) === false ? this.#sponsor.#lender : this.#sponsor
    this.sponsors = [
      { run: run.id, confined: this.isNumerical, remote: isRemote(run) },
      ...(this.#sponsor?.sponsors ?? []),
    ]
    setMaxListeners(0, this.stopped, this.halted)
  }

  get services(): Services {
    return this.surroundings.services
  }

  get model(): Model | undefined {
    return this.services.chooseModel(this.remit)
  }

  /** A numerical workflow is held to its grant instead: to be given it is to be given its calls. */
  whyBarred(name: string, input?: Json): string | undefined {
    if (this.isNumerical) return undefined
    return whyOutside(this.remit, name, input) ?? this.#parent?.whyBarred(name, input)
  }

  get stopped(): AbortSignal {
    return this.#stop.signal
  }

  get halted(): AbortSignal {
    return this.#halt.signal
  }

  /** The strongest reason to halt so far: Stop overtakes a Pause that is still waiting. */
  get haltedBy(): Halt | undefined {
    return this.#haltedBy
  }

  halt(halt: Halt): void {
    const isGentle = halt.status === 'paused' || halt.status === 'detached'
    const overtakes = !isGentle && this.#haltedBy?.status !== 'cancelled'
    if (!this.#haltedBy || overtakes) this.#haltedBy = halt

    this.#halt.abort(halt)
    if (!isGentle) this.#stop.abort(halt)
    for (const child of this.children) child.halt(halt)
  }

  /** A subagent may think for minutes, so it takes instruments for itself, a reply at a time. */
  lendsTo(child: Workflow): boolean {
    const { holdsNothing, background, opening } = this.workflow
    return !(holdsNothing || background || (opening && child.opening))
  }

  get holdsForLong(): boolean {
    return this.isNumerical || this.children.size > 0
  }

  /** It is one call, the operator's or an outside agent's. */
  get isByHand(): boolean {
    return !this.isNumerical && !this.workflow.opening && !this.workflow.background
  }

  /** Notes what its grant reaches. */
  planFor(terms: readonly GrantTerm[]): void {
    const { toolbox } = this.services
    const isRead = ({ tool }: GrantTerm) => toolbox.tool(tool).effect === 'read'

    this.instruments = instrumentsIn(toolbox, terms)
    this.uses = terms.flatMap(({ ranges }) => Object.keys(ranges))
    this.onlyWatches = this.workflow.background === true && terms.every(isRead)
  }

  async takeInstruments(instruments: readonly string[] = [], intent: Intent = {}): Promise<void> {
    // A move by hand that was made an hour after the click would be a surprise.
    const user = this.isByHand ? this.#holds.longUserOf(instruments) : undefined
    if (user) {
      const names = instruments.join(' or ')
      const advice =
        this.workflow.name === 'outside-agent' ? 'Wait for its end' : 'Pause or stop it first'
      throw new NotSent('refused', `Run ${user.id} is using ${names}. ${advice}.`)
    }

    if (this.workflow.name !== 'call') await this.#catchUpWithSafeState()

    await holdInTurn(this, instruments)
    if (this.hasLooked) return

    // Effects that run side by side come back together, so that nothing is restored twice.
    if (this.#comingBack) return this.#follow(this.#comingBack)

    this.#comingBack = this.surroundings.comeBack(this, instruments, intent).finally(() => {
      this.#comingBack = undefined
    })
    await this.#comingBack
  }

  /** An interlock's safe state would otherwise be asked about, though it is about to be undone. */
  async #catchUpWithSafeState(): Promise<void> {
    const { guard } = this.services
    if (guard.hasSafeState) await this.surroundings.safety.settled(this.halted)
    if (mayBeInTheDark(this)) this.hasLooked = false
    if (this.isNumerical && !this.hasLooked) await this.#waitOutInterlocks()
  }

  /** An effect that waits for another of the run's is resting whenever that one is. */
  async #follow(other: Promise<void>): Promise<void> {
    this.#followers++
    if (this.#resting) this.#review()
    await other.finally(() => this.#followers--)
  }

  /** Takes the instruments without looking at them. The run is `queued` while another has one. */
  async hold(instruments: readonly string[] = []): Promise<void> {
    const wanted = [...this.instruments, ...instruments]
    await this.#lender?.hold(wanted)
    if (this.#holds.has(this, wanted)) return

    const taking = this.#holds.take(this, wanted, this.halted)
    if (this.#holds.has(this, wanted)) return taking

    this.forecast.discardStep()
    this.#show('queued')
    await taking
    this.#show('running')
  }

  letGo(): void {
    const hasHeld = this.#holds.release(this)
    this.hasLooked = false
    this.hasOnlySlept = false
    if (!hasHeld || this.#lender) return

    // A model that is thinking, or next in line, may have chosen its calls from an older state.
    for (const other of this.surroundings.all) {
      if (!other.isNumerical) other.hasLooked = false
    }
  }

  /** Waits, holding nothing, until the operator has answered. */
  async waitFor({ id }: Question): Promise<Answer> {
    const { store } = this.services
    const { answer } = store.questions.get(id)
    if (answer) return answer

    const answered = Promise.withResolvers<Answer>()
    const stopListening = store.onCommit(() => {
      const { answer } = store.questions.get(id)
      if (answer) answered.resolve(answer)
    })
    return this.idle('waiting', answered.promise).finally(stopListening)
  }

  /** A trip may be over before the run's next call, with its safe state still in force. */
  noteTrip(): void {
    // No shutter is to be opened for the sake of a run that only keeps watch.
    this.hasMetTrip = !this.onlyWatches
    if (this.isNumerical) this.hasLooked = false
  }

  async waitUntilClear(): Promise<void> {
    const { guard } = this.services
    this.hasLooked = false
    await this.#waitOutInterlocks()
    if (!guard.whyHeld) return

    const advice = 'Held until it is, or until you set that parameter yourself.'
    await this.#holdBack(`${guard.whyHeld} ${advice}`, () => guard.released(this.halted))
  }

  async #waitOutInterlocks(): Promise<void> {
    const { reason } = this.services.guard.interlocks
    const clear = () => this.surroundings.safety.allClear(this.halted)
    if (!reason) return clear()

    this.noteTrip()
    await this.#holdBack(`${reason} Held until it has recovered.`, clear)
  }

  async #holdBack(text: string, wait: () => Promise<void>): Promise<void> {
    const { emit } = this.services
    this.halted.throwIfAborted()

    emit({ kind: 'delay', run: this.id, text })
    await this.idle('running', wait()).finally(() =>
      emit({ kind: 'delay', run: this.id, text: '' }),
    )
  }

  /** Somebody may move the stage during a sleep, however short, so the run looks again after it. */
  async sleepUntil(end: number): Promise<void> {
    const left = end - this.clock.now()
    const isLong = this.workflow.background || left > LONG_SLEEP_MS
    const wasCurrent = this.hasLooked || this.hasOnlySlept
    this.halted.throwIfAborted()

    const sleeping = this.#wakeAt(end)
    await this.busy(() => (isLong ? this.idle('running', sleeping) : sleeping))

    // An effect beside it may be midway through a move.
    if (left <= 0 || this.#busy.size > 0) return
    this.hasLooked = false
    this.hasOnlySlept = wasCurrent
  }

  /** Has what it will compare read in the background, so that its next frame needn't wait. */
  async #wakeAt(end: number): Promise<void> {
    const readAt = Math.max(end - READ_AHEAD_MS, this.clock.now())
    if (this.isNumerical && readAt < end) {
      await this.clock.wakeAt(readAt, this.halted)
      void this.services.toolbox.reader.refresh(watchedBy(this))
    }
    await this.clock.wakeAt(end, this.halted)
  }

  /** Marks work that may need the instruments, so that a wait beside it doesn't let go of them. */
  async busy<Result>(work: () => Promise<Result>): Promise<Result> {
    const { promise: ended, resolve } = Promise.withResolvers<void>()
    const wasResting = this.#resting !== undefined
    this.#busy.add(ended)
    try {
      if (wasResting) this.#review()
      return await work()
    } finally {
      this.#busy.delete(ended)
      resolve()
      if (this.#resting) this.#reviewSoon()
    }
  }

  /** Resolves when the calls and children that are under way have ended. */
  async quiet(): Promise<void> {
    while (this.#busy.size > 0) await Promise.all(this.#busy)
  }

  /**
   * Waits for something that needs no instrument. A run all of whose work is waiting shows `status`
   * and lets go of its instruments, and so in turn do its parents.
   */
  async idle<Result>(status: RunStatus, wait: Promise<Result>): Promise<Result> {
    this.halted.throwIfAborted()
    const entry = { status }
    this.#waits.add(entry)
    this.forecast.discardStep()

    try {
      this.#review()
      return await unlessAborted(wait, this.halted)
    } finally {
      this.#waits.delete(entry)
      this.#review()
    }
  }

  /** Its status if all of its work, its children's included, is waiting. */
  get #resting(): RunStatus | undefined {
    const own = [...this.#waits].map(({ status }) => status)
    const all = [...own, ...[...this.children].flatMap((child) => child.#resting ?? [])]
    const isWorking = all.length + this.#followers < this.#busy.size
    return isWorking ? undefined : RESTING.find((each) => all.includes(each))
  }

  #review(): void {
    const resting = this.#resting
    if (resting) this.letGo()

    this.#show(resting ?? 'running')
    if (this.#parent) this.#parent.#review()
  }

  /** What follows from work that has just ended gets to begin first, so the run never seems idle. */
  #reviewSoon(): void {
    yieldThread()
      .then(() => this.#resting && this.#review())
      // The status is written again with the run's next change, which reports a failing database.
      .catch(() => undefined)
  }

  get #holds(): Holds {
    return this.#lender ? this.#lender.#lent : this.surroundings.holds
  }

  #show(status: RunStatus): void {
    if (!this.halted.aborted) setStatus(this.services.store, this.id, status)
  }
}
