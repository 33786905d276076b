import { messageOf } from '../../common/errors.ts'
import type { Json } from '../../common/json.ts'
import { unlessAborted, untilAny } from '../../common/signals.ts'
import type { StagedFrame } from '../store/frame-table.ts'
import { ancestryOf, withParents } from '../store/lineage.ts'
import type { Call, Values } from '../store/records.ts'
import type { StagedSpectrum } from '../store/spectra.ts'
import type { Store } from '../store/store.ts'
import type { Approvals, Mandate } from './approvals.ts'
import type { Attempt } from './attempt.ts'
import type { Budgets } from './budgets.ts'
import { type CallRequest, NotSent, refusing, type Sender } from './call-request.ts'
import { checkRoom } from './disk-room.ts'
import { doubtOn } from './doubts.ts'
import { type Grants, usesOf } from './grants.ts'
import type { Guard } from './guard/guard.ts'
import { instrumentOf } from './lab-parameter.ts'
import { Lines } from './lines.ts'
import { LiveView } from './live/live-view.ts'
import { commitOutcome, type Findings, outcomeOf, reconsider, spoil } from './outcomes.ts'
import { checkSteps, isRemedy, Tripped } from './restrictions.ts'
import { keepSeries, NONE_KEPT } from './series.ts'
import { superviseAct, superviseRead } from './supervise.ts'
import type { LiveRequest, Plan, Tool } from './tool.ts'
import type { Toolbox } from './toolbox.ts'

export interface ExecutorParts {
  readonly store: Store
  readonly toolbox: Toolbox
  readonly approvals: Approvals
  readonly grants: Grants
  readonly guard: Guard
  readonly budgets: Budgets
  readonly maxStep: Readonly<Record<string, number>>
  readonly readOnly: boolean
  onProgress(call: number, fraction: number): void
  onDelay(run: number, reason: string): void
}

/** A call on its way to an instrument. */
export interface Dispatch {
  readonly attempt: Attempt
  readonly tool: Tool
  readonly sender: Sender
  /** Whether it moves, exposes or measures, and so is subject to the interlocks. */
  readonly isGuarded: boolean
}

/** The executor's second half: the last checks, the commit, the run and the outcome. */
export class Dispatcher {
  /** The lab has one at a time. */
  liveView: LiveView | undefined
  onLiveView: (live: LiveView) => void = () => {}

  readonly #parts: ExecutorParts
  readonly #lines = new Lines()
  readonly #sending = new Set<Dispatch>()
  #actedAt: number | undefined

  constructor(parts: ExecutorParts) {
    this.#parts = parts
  }

  /** The instruments of the calls that are being sent. */
  get inUse(): string[] {
    return [...this.#sending].flatMap(({ tool }) => tool.instruments)
  }

  sendInLine(dispatch: Dispatch, interruption?: AbortSignal): Promise<Call> {
    const { attempt, tool, sender } = dispatch
    const send = () => {
      this.#sending.add(dispatch)
      return this.#send(dispatch, interruption).finally(() => this.#sending.delete(dispatch))
    }

    if (tool.instruments.length === 0 || tool.kind === 'live') return send()

    // Live view may be ahead in the line.
    void this.#clearLiveView(dispatch)

    const { run, askedBy, isTrigger, isPutBack } = attempt.request
    return tool.effect === 'act' && askedBy !== 'operator' && !isPutBack
      ? this.#lines.runAct(tool.instruments, send, sender.halted, isTrigger ? run : undefined)
      : this.#lines.run(tool.instruments, send, sender.halted)
  }

  /** Works a call out against the instruments as they are now, or refuses it. */
  async plan({ attempt, tool, sender, isGuarded }: Dispatch): Promise<Plan> {
    const { toolbox, maxStep } = this.#parts
    const planning = toolbox.plan(tool.name, attempt.input, sender.folder)
    const plan = await refusing(() => unlessAborted(planning, sender.halted))
    attempt.notePlan(plan)

    if (isGuarded) checkSteps(maxStep, plan.moves)
    const { series } = plan
    if (series) await refusing(() => checkRoom(this.#parts.store, series))
    return plan
  }

  /**
   * Nothing is awaited between the last checks, the commit and the start of the run. If
   * `interruption` has aborted, the safe state may be in force, though no interlock is tripped.
   */
  async #send(dispatch: Dispatch, interruption?: AbortSignal): Promise<Call> {
    const { store, approvals, guard, budgets } = this.#parts
    const { attempt, tool, sender, isGuarded } = dispatch
    if (isGuarded) {
      if (this.liveView) await unlessAborted(this.#clearLiveView(dispatch), sender.halted)
      await unlessAborted(guard.interlocks.check(), sender.halted)
      await unlessAborted(guard.hasSent(tool.instruments), sender.halted)
    }
    const eachMs = await unlessAborted(budgets.exposureOf(tool, attempt.input), sender.halted)
    const plan = await this.plan(dispatch)

    sender.halted.throwIfAborted()
    if (isGuarded) this.#refuseUnlessClear(dispatch, plan, interruption)

    const mandate = approvals.mandateFor(attempt, tool, sender, plan)
    if (!mandate) throw new NotSent('refused', 'Its grant no longer covered it when its turn came.')
    attempt.note({ authority: mandate.authority })
    if (tool.effect === 'act')
      return this.#act(dispatch, plan, mandate, eachMs && eachMs * usesOf(plan))

    const startedAt = store.clock.now()
    const found = await this.#runWatched(dispatch, plan)
    return store.commit(() => attempt.save({ ...outcomeOf(store, found), startedAt }))
  }

  async #act(dispatch: Dispatch, plan: Plan, mandate: Mandate, exposureMs?: number): Promise<Call> {
    const { store, toolbox, grants, budgets, guard, onDelay } = this.#parts
    const { attempt, tool } = dispatch
    const { run, askedBy } = attempt.request
    const isAcquisition =
      tool.kind === 'acquisition' || tool.kind === 'series' || tool.exposes === 'surely'
    const payer = withParents(store, run).at(-1)?.id ?? run

    this.#refuseWhileInDoubt(attempt.request, tool)
    const { refusal } = toolbox.instruments.get(instrumentOf(tool.name))?.imager ?? {}
    if (refusal && tool.kind && tool.kind !== 'set') throw new NotSent('refused', refusal)
    if (tool.kind === 'live' && this.liveView) {
      throw new NotSent('refused', `Live view is on already, as run ${this.liveView.call.run}.`)
    }
    if (plan.series) budgets.checkSeries(payer, plan.series.count)
    if (isAcquisition || (tool.exposes && askedBy !== 'operator')) budgets.check(payer, exposureMs)
    if (tool.instruments.length > 0) arm(guard)

    const result = plan.series ? NONE_KEPT : null
    const call = attempt.save({ status: 'started', startedAt: store.clock.now(), result }, () => {
      grants.use(mandate.grants, plan)
      if (isAcquisition) budgets.charge(payer, { acquisitions: usesOf(plan), exposureMs })
    })
    const began = store.clock.elapsed()
    const guarded: Plan = { ...plan, run: (context) => guard.during(call, () => plan.run(context)) }
    const found = await reconsider(toolbox, call, await this.#runWatched(dispatch, guarded))
    if (tool.instruments.length > 0) this.#actedAt = store.clock.elapsed()
    if (found.hasBrokenLimit && askedBy !== 'operator') {
      guard.emit('breach', `Run ${run} called ${tool.name}. ${found.reason}`)
    }

    // Where the instrument doesn't tell its exposure, all the time that it took is counted.
    const untold = { exposureMs: store.clock.elapsed() - began }
    const hasShownFrame = tool.exposes === 'perhaps' && found.frames.length > 0
    function commit(): Call {
      if (isAcquisition && exposureMs === undefined) budgets.charge(payer, untold)
      if (hasShownFrame) budgets.charge(payer, { acquisitions: 1, ...untold })
      return commitOutcome(store, toolbox, call, found)
    }
    return store.insist(commit, (reason) => onDelay(call.run, reason))
  }

  /** The operator may act beside a safe value that is not yet confirmed. A run may not. */
  #refuseUnlessClear({ attempt, tool }: Dispatch, plan: Plan, interruption?: AbortSignal): void {
    const { guard, toolbox } = this.#parts
    const { interlocks } = guard
    const { request } = attempt

    const held = request.askedBy === 'operator' ? '' : guard.whyHeld
    const reason = interlocks.reason || interruption?.reason || held
    const unwatched = interlocks.whyUnwatched
    if (!(reason || unwatched) || isRemedy({ interlocks, toolbox }, request, tool, plan)) return

    // A call that was only held would move something as soon as the instrument was taken back.
    throw unwatched ? new NotSent('refused', unwatched) : new Tripped(reason)
  }

  #refuseWhileInDoubt({ askedBy, isPutBack }: CallRequest, { instruments }: Tool): void {
    const isExempt = askedBy === 'operator' || isPutBack
    const doubt = isExempt ? undefined : doubtOn(this.#parts.store, instruments)
    if (!doubt) return

    const reason = `"${doubt.summary}" of run ${doubt.run} is in doubt until the operator settles it.`
    throw new NotSent('refused', reason)
  }

  /** A trip or the safe state interrupts a call that can be stopped. Any other is left to end. */
  async #runWatched(dispatch: Dispatch, plan: Plan): Promise<Findings> {
    const { guard } = this.#parts
    const { interlocks, brakes, nextInterruption: interruption } = guard
    const { attempt, tool, sender, isGuarded } = dispatch
    const isWatched = (guard.hasSafeState || !interlocks.areNone) && tool.instruments.length > 0
    if (!isWatched || tool.kind === 'live') return this.#run(dispatch, plan, sender.stopped)

    const isInterruptible = isGuarded && brakes.canStop(tool.instruments)
    const run = (stopped: AbortSignal) =>
      interlocks.occupy(tool.instruments, () => this.#run(dispatch, plan, stopped))
    const found = await untilAny([sender.stopped, ...(isInterruptible ? [interruption] : [])], run)
    const isCutByStop = sender.stopped.aborted && found.status !== 'succeeded'
    if (!isGuarded || isCutByStop) return found

    await unlessAborted(interlocks.check(), sender.stopped).catch(() => undefined)
    const isMeasuring = tool.effect === 'read' || attempt.needsResult || found.frames.length > 0
    return interruption.aborted ? spoil(found, String(interruption.reason), isMeasuring) : found
  }

  async #run(
    { attempt, tool, sender }: Dispatch,
    plan: Plan,
    stopped: AbortSignal,
  ): Promise<Findings> {
    const { store, guard, onProgress, onDelay } = this.#parts
    const { run, step, askedBy, labels, role, index } = attempt.request
    const tags = { labels, role, index }
    const frames: StagedFrame[] = []
    const spectra: StagedSpectrum[] = []
    const readbacks: Record<string, Values[string]> = {}
    const progress = (fraction: number) => attempt.row && onProgress(attempt.row.id, fraction)
    let told = ''

    const supervise = tool.effect === 'act' ? superviseAct : superviseRead
    const ending = await supervise(plan, {
      stopped,
      brake: () => guard.brakes.apply(tool.instruments),
      context: {
        place: { run, step },
        clock: store.clock,
        uses: sender.uses ?? [],
        actedAt: askedBy === 'operator' ? undefined : this.#actedAt,
        isRepeat: attempt.request.isRepeat,
        ancestry: () => ancestryOf(store, run),
        progress,
        tell(text) {
          if (text !== told) onDelay(run, text)
          told = text
        },
        inputOf: (id) => store.runs.get(id).input,
        readBack: (values) => Object.assign(readbacks, values),
        loadSpectrum: (id) => store.spectra.load(id),
        saveSpectrum(spectrum, origin) {
          const staged = store.spectra.stage(spectrum, { ...origin, run, step })
          spectra.push(staged)
          return staged.id
        },
        showLive: (request) => this.#showLive(attempt, sender, request),
        frames: store.frames,
        loadFrame: (id, channels) => store.frames.load(id, channels),
        saveSeries: (series) => keepSeries(store, attempt.row as Call, tags, series, progress),
        saveFrame(frame, origin) {
          const id = store.frames.stage(frame, { ...tags, ...origin, run, step }).then((record) => {
            frames.push(record)
            return record.id
          })
          attempt.request.onFrame?.(frame, id)
          return id
        },
      },
    })
    if (told) onDelay(run, '')
    return { ...ending, frames, spectra, readbacks }
  }

  async #showLive({ row }: Attempt, sender: Sender, request: LiveRequest): Promise<Json> {
    if (!row) throw new Error('Live view must be recorded before it begins.')

    const live = new LiveView({ ...this.#parts, lines: this.#lines }, row, request)
    this.liveView = live
    this.onLiveView(live)
    return live.run(sender.stopped, sender.halted).finally(() => (this.liveView = undefined))
  }

  async #clearLiveView({ attempt, tool, isGuarded }: Dispatch): Promise<void> {
    if (isGuarded && tool.kind !== 'live') await this.liveView?.makeWayFor(attempt.request, tool)
  }
}

function arm(guard: Guard): void {
  try {
    guard.emit('arm')
  } catch (error) {
    throw new NotSent('refused', `The watchdog can't be armed: ${messageOf(error)}`)
  }
}
