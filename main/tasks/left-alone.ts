import { isDeepStrictEqual } from 'node:util'
import type { Clock } from '../../common/clock.ts'
import { exactDuration } from '../../common/duration.ts'
import type { Act } from '../executor/guard/guard.ts'
import { withChildren } from '../store/lineage.ts'
import { type SafeChanges, withEarlier } from '../store/safe-state-changes.ts'
import type { Store } from '../store/store.ts'
import type { ActiveRun } from './active-run.ts'
import type { ActiveRuns } from './active-runs.ts'
import { statusOf } from './run-rows.ts'
import type { Services } from './services.ts'

const REVIEW_MS = 250

/** A console that reloads is away for a moment, and a command needs one to begin following. */
const ABSENT_MS = 1000

/** What is owed if the engine dies: the safe state, at once or after `safeAfter`, and its changes. */
export type Risk = { readonly when: 'now' | 'later'; readonly changes: SafeChanges }

/** A parameter that has been taken away from its safe value. */
type Exposure = { readonly since: number; readonly isByHand: boolean }

/** A run that has acted and waits for the operator. */
type Wait = { readonly since: number; hasActed: boolean; isDealtWith: boolean }

/** Knows when a lab that nobody is looking after is due its safe state, and has the guard send it. */
export class LeftAlone {
  /** Hears each change of the risk. If it throws, no act is sent until it has been told. */
  onRisk: (risk: Risk | null) => void = () => {}

  readonly #services: Services
  readonly #active: ActiveRuns
  readonly #exposures = new Map<string, Exposure>()
  /** The runs that this engine has carried out and that may yet wait, with any wait. */
  readonly #watched = new Map<number, Wait | undefined>()
  /** The chats that their model budget has paused, which is a wait like any other. */
  readonly #spent = new Set<number>()
  readonly #clock: Clock
  readonly #stopReviewing: () => void
  #risk: Risk | null = null
  #isClosed = false
  #touchedAt: number
  #attendedAt: number
  #busyAt: number

  constructor(active: ActiveRuns) {
    this.#services = active.services
    this.#active = active
    this.#clock = active.services.clock
    this.#touchedAt = this.#attendedAt = this.#busyAt = this.#clock.elapsed()
    this.#stopReviewing = this.#clock.every(REVIEW_MS, () => this.review())

    active.services.guard.on('arm', () => this.#arm())
    active.services.guard.on('leave', (parameter, act) => this.#onLeave(parameter, act))
    active.services.guard.on('forget', () => this.#afterRelease())
    active.on('launch', (run) => this.#afterLaunch(run))
    active.on('failure', (run) => this.#afterMishap(run, 'failed'))
    active.on('end', (run) => this.#afterEnd(run))
  }

  /** Why the lab can't be left as it is by an engine that closes, if it can't. */
  get whyDueAtClose(): string | undefined {
    this.review()
    const [waiting] = this.#waits[0] ?? []
    if (waiting !== undefined) return `Fiducial closed while run ${waiting} was waiting.`

    const [left] = this.#exposed.find(([, { isByHand }]) => !isByHand) ?? []
    return left && `Fiducial closed, and a run had changed ${left}.`
  }

  /** Whether the safe state will become due if nothing more happens. */
  get isCountingDown(): boolean {
    return this.#waits.length > 0 || this.#exposed.length > 0
  }

  /** Whether the operator has done nothing for `safeAfter`. */
  get isOperatorIdle(): boolean {
    return this.#isOverdue(this.#touchedAt)
  }

  /** The operator has done something. */
  touch(): void {
    this.#touchedAt = this.#clock.elapsed()
  }

  /** Takes over from an engine that ended at risk. What it left for later is counted down afresh. */
  inherit({ when, changes }: Risk): void {
    this.#risk = { when, changes }
    if (when === 'now') return

    for (const id of Object.keys(this.#services.toolbox.safeValues)) {
      this.#exposures.set(id, { since: this.#clock.elapsed(), isByHand: true })
    }
  }

  /** Has the guard send the safe state if it is due. */
  review(): void {
    const { guard, store, isAttended } = this.#services
    if (!guard.hasSafeState || !store.isOpen || this.#isClosed) return
    if (isAttended()) this.#attendedAt = this.#clock.elapsed()

    try {
      const underWay = this.#active.underWay
      this.#reviewWaits()
      this.#reviewExposures(underWay)
      this.#tellIfPossible(this.#riskWith(underWay))
    } catch {
      guard.ensureSafe("The database can't be read.")
    }
  }

  /** A command has left its run waiting, and wants to know what becomes of the lab. */
  reviewNow(): void {
    this.#attendedAt = Number.NEGATIVE_INFINITY
    this.review()
  }

  /** `isHandedOver` leaves the count to the engine that follows at once. */
  close(isHandedOver: boolean): void {
    this.#stopReviewing()
    this.#isClosed = true
    if (!this.#services.guard.hasSafeState) return

    const isOwed = !this.#active.safety.isAtRest
    const when = isOwed ? 'now' : isHandedOver && 'later'
    this.#tellIfPossible(when ? { when, changes: this.#changes } : null)
  }

  get #waits(): [number, Wait][] {
    return [...this.#watched].flatMap(([run, wait]): [number, Wait][] => {
      return wait?.hasActed && !wait.isDealtWith ? [[run, wait]] : []
    })
  }

  get #exposed(): [string, Exposure][] {
    const { safeState } = this.#services.guard
    return [...this.#exposures].filter(([id]) => !safeState.isSeenSafe(id))
  }

  get #changes(): SafeChanges {
    return withEarlier(this.#services.guard.changes, this.#active.safety.unrecordedChanges)
  }

  /** An act is about to be sent. Throws if the engine could then die unnoticed. */
  #arm(): void {
    const { guard } = this.#services
    if (!guard.hasSafeState) return

    this.#forgetEndedWaits()
    this.#tell({ when: 'now', changes: this.#changes })
  }

  #afterRelease(): void {
    const { guard } = this.#services
    for (const id of this.#exposures.keys())
      if (!(id in guard.safeValues)) this.#exposures.delete(id)

    if (guard.hasSafeState) this.review()
    else this.#tellIfPossible(null)
  }

  #afterLaunch(run: ActiveRun): void {
    if (run.id === run.root && run.policy.ledBy !== 'operator') this.#watched.set(run.id, undefined)
    this.#spent.delete(run.id)
    this.review()
  }

  #afterEnd(run: ActiveRun): void {
    const { guard, store, budgets } = this.#services
    if (!guard.hasSafeState || !store.isOpen) return

    const isOver = run.policy.ledBy === 'model' && statusOf(store, run.id) === 'completed'
    const lack = run.ranOutOf ?? (isOver && budgets.isSpent(run.root) ? 'its budget' : undefined)
    if (lack && run.policy.attended) this.#spent.add(run.id)
    else if (lack) this.#afterMishap(run, `ran out of ${lack}`)
    this.review()
  }

  /** A child's end is its parent's to deal with, unless that is only a loop or a monitor. */
  #afterMishap(run: ActiveRun, what: string): void {
    const { guard, store } = this.#services
    if (!guard.hasSafeState || !store.isOpen) return

    const isOnItsOwn = run.sponsors.length === 1 && run.policy.ledBy !== 'operator'
    if (isOnItsOwn && hasActed(store, run.id)) guard.ensureSafe(`Run ${run.id} ${what}.`)
  }

  #onLeave(parameter: string, act: Act): void {
    const { store, toolbox } = this.#services
    if (toolbox.isOnlyServo(parameter)) return

    const wasRuns = this.#exposures.get(parameter)?.isByHand === false
    const isByHand = act.askedBy === 'operator' && !wasRuns && !hasSet(store, act.run, parameter)
    this.#exposures.set(parameter, { since: this.#clock.elapsed(), isByHand })

    // A watchdog must know what it will be changing before the act is sent.
    this.#tellIfPossible({ when: 'now', changes: this.#changes })
  }

  #reviewWaits(): void {
    const { store, guard } = this.#services

    for (const [run, known] of this.#watched) {
      const status = statusOf(store, run)
      const isWaiting = status === 'waiting' || (status === 'paused' && this.#spent.has(run))
      if (!isWaiting) {
        if (this.#active.get(run)) this.#watched.set(run, undefined)
        else this.#watched.delete(run)
        continue
      }

      const begun = { since: this.#clock.elapsed(), isDealtWith: false }
      const wait = known ?? { ...begun, hasActed: hasActed(store, run) }
      this.#watched.set(run, wait)

      const how = wait.hasActed && !wait.isDealtWith && this.#howLong(wait)
      if (!how) continue
      wait.isDealtWith = true
      guard.ensureSafe(`Run ${run} was waiting for the operator ${how}.`)
    }
  }

  /** A run may act and be waiting again before the next review, which must see a new wait. */
  #forgetEndedWaits(): void {
    const { store } = this.#services
    for (const [run, wait] of this.#watched) {
      if (wait && statusOf(store, run) === 'running') this.#watched.set(run, undefined)
    }
  }

  #howLong({ since }: Wait): string | undefined {
    if (this.#clock.elapsed() - this.#attendedAt > ABSENT_MS) return 'with nobody connected'
    if (this.#isOverdue(since)) return `for ${exactDuration(this.#services.lab.safeAfterMs)}`
    return undefined
  }

  #reviewExposures(underWay: readonly ActiveRun[]): void {
    const { guard, lab, executor } = this.#services
    const since = Math.max(...[...this.#exposures.values()].map((each) => each.since))

    // A monitor that only reads, and that was there first, can't be what the shutter is open for.
    // Live view keeps it open only through the operator's input.
    const isUsing = (run: ActiveRun) =>
      run.id !== executor.liveView?.call.run && (!run.onlyWatches || run.launchedAt > since)
    if (underWay.some(isUsing)) this.#busyAt = this.#clock.elapsed()
    if (underWay.some(isUsing) || this.#exposures.size === 0) return

    const [left] = this.#exposed[0] ?? []
    if (left && !this.#isOverdue(Math.max(since, this.#busyAt))) return

    this.#exposures.clear()
    if (left) guard.ensureSafe(`${left} had been left for ${exactDuration(lab.safeAfterMs)}.`)
  }

  #isOverdue(since: number): boolean {
    return (
      this.#clock.elapsed() - Math.max(since, this.#touchedAt) >= this.#services.lab.safeAfterMs
    )
  }

  #riskWith(underWay: readonly ActiveRun[]): Risk | null {
    const exposed = this.#exposed.map(([, exposure]) => exposure)
    const isBusy = underWay.length > 0 || this.#waits.length > 0 || !this.#active.safety.isAtRest

    const changes = this.#changes
    if (isBusy || exposed.some(({ isByHand }) => !isByHand)) return { when: 'now', changes }
    return exposed.length > 0 ? { when: 'later', changes } : null
  }

  #tell(risk: Risk | null): void {
    if (isDeepStrictEqual(risk, this.#risk)) return
    this.onRisk(risk)
    this.#risk = risk
  }

  #tellIfPossible(risk: Risk | null): void {
    try {
      this.#tell(risk)
    } catch {
      // It is told again at the next review, and before the next act.
    }
  }
}

/** Whether a run, or one below it, has ever sent an instrument an act. */
function hasActed(store: Store, id: number): boolean {
  const sent = `run = ? AND effect = 'act' AND startedAt NOT NULL AND instruments != '[]'`
  return withChildren(store, store.runs.get(id)).some((run) => store.calls.first(sent, run.id))
}

/** Whether a run has set a parameter by itself. To restore that is to go on with its own doing. */
function hasSet(store: Store, run: number, parameter: string): boolean {
  const own = `run = ? AND askedBy != 'operator' AND tool LIKE '%.set' AND instr(moves, ?)`
  return store.calls.first(own, run, JSON.stringify(parameter)) !== undefined
}
