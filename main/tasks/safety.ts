import { setImmediate as yieldThread } from 'node:timers/promises'
import { messageOf } from '../../common/errors.ts'
import { SerialQueue } from '../../common/serial-queue.ts'
import { unlessAborted } from '../../common/signals.ts'
import type { Value } from '../../instruments/contract.ts'
import { STOP_GRACE_MS } from '../executor/guard/brakes.ts'
import { CONFIRM_MS, type Occasion } from '../executor/guard/guard.ts'
import { agrees } from '../executor/lab-parameter.ts'
import { snapshotOf } from '../executor/snapshot.ts'
import { type SafeChanges, withEarlier } from '../store/safe-state-changes.ts'
import { recordSafeTry, type SafeTry } from '../store/safe-state-record.ts'
import { Journal } from './journal.ts'
import { operatorCall } from './operator-call.ts'
import { createRun } from './run-rows.ts'
import type { Services } from './services.ts'

/** How long Stop waits for the record of what it sent. A full disk must not hold up its answer. */
const RECORD_MS = 500

/** The runs' side of the guard: it records the safe state, and undoes it after an interlock. */
export class Safety {
  /** What the safe state has changed, for as long as the database hasn't heard. */
  unrecordedChanges: SafeChanges = {}

  readonly #services: Services
  readonly #isNeeded: () => boolean
  /** What interlocks have changed, and will change back unless the safe state is sent otherwise. */
  #owed: SafeChanges = {}
  #leaving = new AbortController()
  readonly #work = new SerialQueue()
  readonly #writes = new SerialQueue()
  #undoing: Promise<void> | undefined
  #unwritten = 0

  /** `isNeeded` tells whether a run that met the trip will go on. With none, the safe state stays. */
  constructor(services: Services, isNeeded: () => boolean) {
    const { guard, emit } = services
    this.#services = services
    this.#isNeeded = isNeeded

    guard.on('send', (occasion, changes) => this.#onSend(occasion, changes))
    guard.on('try', (attempt) => this.#onTry(attempt))
    guard.on('warning', () => emit({ kind: 'unsafe', text: guard.warning }))
    guard.interlocks.on('change', () => this.#onChange())
  }

  /** Whether all that has been sent is confirmed and recorded. */
  get isAtRest(): boolean {
    return this.#unwritten === 0 && this.#services.guard.safeState.unconfirmed.length === 0
  }

  /** Stops every instrument and sends the safe state. Resolves with what could not be done. */
  async stop(text: string): Promise<readonly string[]> {
    const unstopped = this.#services.guard.secure({ kind: 'stop', text })
    return (await Promise.all([unstopped, this.unconfirmed()])).flat()
  }

  /** Gives what has been sent its time, and resolves with a sentence for what is still not safe. */
  async unconfirmed(patienceMs = CONFIRM_MS, writeMs = patienceMs): Promise<string[]> {
    const { safeState } = this.#services.guard
    await safeState.settle(patienceMs, writeMs)
    await this.#services.clock.waitAtMost(this.#writes.drained(), RECORD_MS)
    return safeState.problems
  }

  /** Gives up any undoing, and gives the record its last chance. */
  async close(): Promise<void> {
    this.#leaving.abort()
    const work = Promise.allSettled([this.#writes.drained(), this.#undoing])
    await this.#services.clock.waitAtMost(work, STOP_GRACE_MS)
  }

  /** A run that begins under a tripped interlock finds its safe state already sent. */
  noteLateRun(run: number): void {
    const { store, guard } = this.#services
    const changes = this.#owed
    if (!guard.interlocks.reason || Object.keys(changes).length === 0) return

    this.#queue(() => this.#record(() => store.safeStateChanges.note(run, changes)))
  }

  /** Resolves when the runs have been told what the safe state changed, and any undoing is over. */
  async settled(signal: AbortSignal): Promise<void> {
    for (let work: Promise<void> | undefined; work !== this.#work.drained(); ) {
      work = this.#work.drained()
      await unlessAborted(work, signal)
    }
  }

  /** As `settled`, and no interlock is tripped. */
  async allClear(signal: AbortSignal): Promise<void> {
    const { interlocks } = this.#services.guard
    do {
      await interlocks.cleared(signal)
      await this.settled(signal)
    } while (interlocks.reason)
  }

  #onSend({ kind, text }: Occasion, changes: SafeChanges): void {
    const { store, guard } = this.#services
    this.#leaving.abort()

    // What a Stop that is already under way changes is not the interlock's to change back.
    const others = guard.safeState.unconfirmed.filter(({ occasion }) => occasion !== text)
    const own = Object.entries(changes).filter(([id]) => !others.some((each) => each.id === id))
    this.#owed = kind === 'trip' ? withEarlier(Object.fromEntries(own), this.#owed) : {}
    if (!guard.hasSafeState) return

    this.unrecordedChanges = withEarlier(changes, this.unrecordedChanges)
    const noting = this.#record(() => store.safeStateChanges.noteForUnfinished(changes))
    this.#queue(async () => {
      await noting
      await guard.safeState.settle(CONFIRM_MS)
    })
  }

  /** A run that began while the value was on its way found the parameter as it was before. */
  #onTry(attempt: SafeTry): void {
    const { store, lab, guard, toolbox } = this.#services
    const { parameter, from } = attempt
    void this.#record(() => recordSafeTry(store, lab, attempt))
    if (from === undefined || guard.safeState.isSafe(parameter, from)) return
    if (guard.interlocks.wouldTrip(parameter, from) || toolbox.servoOf(parameter)) return

    const changes = { [parameter]: from }
    const noting = this.#record(() => store.safeStateChanges.noteForUnfinished(changes))
    this.#queue(() => noting)
  }

  #onChange(): void {
    this.#announce()
    if (this.#services.guard.interlocks.reason) return

    this.#leaving = new AbortController()
    const { signal } = this.#leaving
    this.#queue(async () => {
      this.#undoing = this.#isNeeded() ? undo(this.#services, this.#owed, signal) : undefined
      await this.#undoing
      signal.throwIfAborted()
      this.#owed = {}
    }, signal)
  }

  /** Writes in order, once the instruments have had their commands, and as soon as there is room. */
  #record(write: () => void): Promise<unknown> {
    const { store } = this.#services
    this.#unwritten++

    const writing = this.#writes.run(async () => {
      await yieldThread()
      await store.insist(write, () => {})
      if (--this.#unwritten === 0) this.unrecordedChanges = {}
    })
    // The database has closed. The next start sends the safe state again, and records that.
    return writing.catch(() => undefined)
  }

  /** Work that is cut short by `signal` is no failure. What it left undone is still owed. */
  #queue(work: () => Promise<unknown>, signal?: AbortSignal): void {
    this.#work.run(work).catch((error: unknown) => {
      if (!signal?.aborted) this.#announce(messageOf(error))
    })
  }

  #announce(problem = ''): void {
    const { guard, emit } = this.#services
    const { tripped, reason } = guard.interlocks
    emit({
      kind: 'interlock',
      text: `${tripped.length > 0 ? reason : ''} ${problem}`.trim(),
      problem,
    })
  }
}

/**
 * Undoes the safe state, last first, but for what is not known, what somebody has changed since,
 * and what would trip an interlock again. Throws if it fails.
 */
async function undo(services: Services, before: SafeChanges, stopped: AbortSignal) {
  const { toolbox, guard } = services

  for (const [id, safe] of Object.entries(toolbox.safeValues).toReversed()) {
    const earlier = before[id] ?? null
    if (earlier === null || guard.interlocks.wouldTrip(id, earlier)) continue

    const parameter = toolbox.parameter(id)
    const { [id]: now = Number.NaN } = await snapshotOf([parameter])
    stopped.throwIfAborted()
    if (agrees(parameter, now, safe)) await putBack(services, id, earlier, stopped)
  }
}

/** Records the move as a run of its own. Throws unless it succeeds. */
async function putBack(services: Services, id: string, value: Value, stopped: AbortSignal) {
  const { store, executor, toolbox, lab } = services
  const { instrument, name } = toolbox.parameter(id)
  const input = { tool: `${instrument}.set`, input: { [name]: value } }
  const title = `Interlock over: ${id} ${value}`
  const run = createRun(services, { workflow: operatorCall, input, folder: lab.folder, title })

  const journal = new Journal(store, { run: run.id, step: 0 })
  const request = { ...journal.place, key: journal.nextKey('call'), ...input }
  const sponsors = [{ run: run.id, confined: false }]
  const sender = { sponsors, folder: lab.folder, stopped, halted: stopped }
  const pending = executor.begin({ ...request, askedBy: 'operator' }, sender)
  const call = await pending.sendUnasked().catch((error: unknown) => pending.giveUp(error))

  const ending =
    call.status === 'succeeded'
      ? ({ status: 'completed', result: call.result } as const)
      : ({ status: 'failed', error: call.reason, failedCall: call.id } as const)
  store.runs.update(run.id, { ...ending, updatedAt: store.clock.now() })

  if (ending.status === 'failed') throw new Error(call.reason ?? call.status)
}
