import { setMaxListeners } from 'node:events'
import { setImmediate as yieldThread } from 'node:timers/promises'
import { unlessAborted } from '../../common/signals.ts'
import type { Sender, Sponsor } from '../executor/call-request.ts'
import type { Answer, Question, Run, RunStatus } from '../store/records.ts'
import type { Allowance, RunPolicy } from '../store/run-policy.ts'
import { Conditions } from './conditions.ts'
import { Forecast } from './forecast.ts'
import type { Halt } from './halt.ts'
import { Lease, type Leases } from './lease/lease.ts'
import { presentFolder } from './moved-folder.ts'
import { setStatus } from './run-rows.ts'
import type { Safety } from './safety.ts'
import type { Services } from './services.ts'
import { SteadyClock } from './steady-clock.ts'

/** Where waits differ, the first of these is shown: a run that will wake by itself is running. */
const RESTING: readonly RunStatus[] = ['running', 'waiting', 'queued']

/** A run that sleeps for longer lets go of its instruments. */
const LONG_SLEEP_MS = 10_000
const READ_AHEAD_MS = 3000

/** What a run needs of the task manager. */
export interface Surroundings {
  readonly services: Services
  readonly leases: Leases
  readonly safety: Safety
  /** Every run that is being carried out. */
  readonly all: readonly ActiveRun[]
  /** Runs a child until it ends or halts. */
  launch(run: Run, parent: ActiveRun): Promise<void>
  /** The operator's Stop. `reason` is why the queue is then held. */
  stop(reason: string): void
}

/** A run that this engine is carrying out: how it is halted, what it waits for, and its status. */
export class ActiveRun implements Sender {
  readonly id: number
  /** The run at the top of its family. */
  readonly root: number
  readonly policy: RunPolicy
  readonly folder: string
  readonly surroundings: Surroundings
  readonly sponsors: readonly Sponsor[]
  readonly allowances: readonly Allowance[]
  readonly lease: Lease
  readonly conditions: Conditions
  readonly children = new Set<ActiveRun>()
  readonly forecast = new Forecast()
  readonly clock: SteadyClock
  readonly launchedAt: number

  /** What it has used up, if that is why it ends or pauses. */
  ranOutOf: 'rounds' | 'its budget' | undefined

  /** Whether an interlock has tripped under it or held it, so that it is owed an open shutter. */
  hasMetTrip = false

  readonly #parent: ActiveRun | undefined
  /** Whose grants it may use: its parent's, unless that is in the background. */
  readonly #sponsor: ActiveRun | undefined
  readonly #stop = new AbortController()
  readonly #halt = new AbortController()
  #haltedBy: Halt | undefined
  readonly #busy = new Set<Promise<unknown>>()
  readonly #waits = new Set<{ readonly status: RunStatus }>()
  #shared: Promise<void> | undefined
  #followers = 0

  constructor({ id, policy, folder }: Run, surroundings: Surroundings, parent?: ActiveRun) {
    const { lab, clock } = surroundings.services
    const confined = policy.lease === 'run'

    this.id = id
    this.root = parent?.root ?? id
    this.policy = policy
    this.folder = presentFolder(folder, lab.folder)
    this.surroundings = surroundings
    this.clock = new SteadyClock(clock)
    this.launchedAt = clock.elapsed()
    this.#parent = parent
    this.#sponsor = parent?.policy.background ? parent.#sponsor : parent
    this.sponsors = [
      { run: id, confined, remote: policy.remote },
      ...(this.#sponsor?.sponsors ?? []),
    ]

    // To be given a numerical workflow is to be given its calls.
    this.allowances = confined ? [] : [policy, ...(parent?.allowances ?? [])]
    this.lease = new Lease(this, surroundings.leases, this.#sponsor?.lease)
    this.conditions = this.#sponsor?.conditions.settings
      ? this.#sponsor.conditions
      : new Conditions(this, (names) => surroundings.leases.holds.holderOf(names)?.id)
    setMaxListeners(0, this.stopped, this.halted)
  }

  get services(): Services {
    return this.surroundings.services
  }

  get uses(): readonly string[] {
    return this.lease.uses
  }

  /** It is in the background, and its grant is only to read. */
  get onlyWatches(): boolean {
    const { background, approval } = this.policy
    return background === true && approval === 'up-front' && this.lease.onlyReads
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

  /** Waits, with no instrument, until the operator has answered. */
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

  async whileQueued(wait: Promise<void>): Promise<void> {
    mayAbandon(wait)
    this.forecast.discardStep()
    this.#show('queued')
    await wait
    this.#show('running')
  }

  /** A trip may be over before the run's next call, with its safe state still in force. */
  noteTrip(): void {
    // No shutter is to be opened for the sake of a run that only keeps watch.
    this.hasMetTrip = !this.onlyWatches
    if (this.policy.lease === 'run') this.lease.doubt()
  }

  /** Waits, with no instrument, until no interlock is tripped and the safe state is confirmed. */
  async waitUntilClear(): Promise<void> {
    const { guard } = this.services
    this.lease.doubt()
    await this.waitOutInterlocks()
    if (!guard.whyHeld) return

    const advice = 'Held until it is, or until you set that parameter yourself.'
    await this.#holdBack(`${guard.whyHeld} ${advice}`, () => guard.released(this.halted))
  }

  async waitOutInterlocks(): Promise<void> {
    const { reason } = this.services.guard.interlocks
    const clear = () => this.surroundings.safety.allClear(this.halted)
    if (!reason) return clear()

    this.noteTrip()
    await this.#holdBack(`${reason} Held until it has recovered.`, clear)
  }

  /** `end` is by the run's own clock. It looks at its instruments again afterwards. */
  async sleepUntil(end: number): Promise<void> {
    const left = end - this.clock.now()
    const isLong = this.policy.background || left > LONG_SLEEP_MS
    this.halted.throwIfAborted()

    if (left > 0 && this.conditions.isLit) await this.conditions.putBackOrAlert(this)
    const endSleep = this.lease.beginSleep()
    const sleeping = this.#wakeAt(end)
    await this.busy(() => (isLong ? this.idle('running', sleeping) : sleeping))

    // An effect beside it may be midway through a move.
    if (left > 0 && this.#busy.size === 0) endSleep()
  }

  /** Effects that run side by side share one `work`. Each is resting whenever the first is. */
  async share(work: () => Promise<void>): Promise<void> {
    if (!this.#shared) {
      this.#shared = work().finally(() => {
        this.#shared = undefined
      })
      return this.#shared
    }

    const other = this.#shared
    this.#followers++
    if (this.#resting) this.#review()
    await other.finally(() => this.#followers--)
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
    mayAbandon(wait)
    if (this.conditions.isLit) await this.conditions.putBackOrAlert(this)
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
    if (resting) this.lease.release()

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

  async #holdBack(text: string, wait: () => Promise<void>): Promise<void> {
    const tell = (told: string) => this.services.emit({ kind: 'delay', run: this.id, text: told })
    this.halted.throwIfAborted()

    tell(text)
    await this.idle('running', wait()).finally(() => tell(''))
  }

  async #wakeAt(end: number): Promise<void> {
    const readAt = Math.max(end - READ_AHEAD_MS, this.clock.now())
    if (this.policy.lease === 'run' && readAt < end) {
      await this.clock.wakeAt(readAt, this.halted)
      this.lease.readAhead()
    }
    await this.clock.wakeAt(end, this.halted)
  }

  #show(status: RunStatus): void {
    if (!this.halted.aborted) setStatus(this.services.store, this.id, status)
  }
}

/** A full disk can make a run give up a wait before awaiting it. Its failure must not end the engine. */
function mayAbandon(wait: Promise<unknown>): void {
  wait.catch(() => undefined)
}
