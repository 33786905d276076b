import { EventEmitter } from 'node:events'
import { InputError } from '../../common/errors.ts'
import type { JsonObject } from '../../common/json.ts'
import { parseInput } from '../executor/parse-input.ts'
import type { RecordedLab } from '../store/fresh-run.ts'
import { lineageOf, rootOf, withChildren } from '../store/lineage.ts'
import type { Message } from '../store/message-records.ts'
import type { Answer, Grant, Run, Values } from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import { ActiveRuns, type Repertoire } from './active-runs.ts'
import { amend } from './amend.ts'
import { openQuestion, recordAnswer } from './answers.ts'
import { Audience } from './audience.ts'
import { Cards } from './cards.ts'
import type { NewRun } from './declaration.ts'
import { Halt } from './halt.ts'
import { Halting } from './halting.ts'
import { LeftAlone } from './left-alone.ts'
import { operatorCall } from './operator-call.ts'
import { fillInUnits } from './presentation.ts'
import { Queue } from './queue.ts'
import {
  createBranch,
  createRun,
  giveUp,
  latestCheckpoint,
  liftStop,
  markInterrupted,
  UNFINISHED,
} from './run-rows.ts'
import { Safety } from './safety.ts'
import type { Services } from './services.ts'
import { withdrawGrant } from './withdraw-grant.ts'
import { questionAhead } from './workflow-grant.ts'

/** A child conversation in any other state might never read a message. */
const LISTENING: readonly string[] = UNFINISHED.filter((status) => status !== 'stopped')

const CLOSING = 'Fiducial is closing.'

/** How long a closing engine tries for the safe state, and waits for a write that is going on. */
const CLOSING_TRIES_MS = 5000
const CLOSING_WRITE_MS = 15_000

export interface Closing {
  /** Why the safe state is to be sent even if the lab is idle, as after a signal to end. */
  readonly safeBecause?: string | undefined
  /** Another engine follows at once, with the same lab and database. */
  readonly isReopening?: boolean
}

interface OperatorEvents {
  stop: []
  close: []
  /** An outside agent's run, which goes on only if its agent is still there, is to be resumed. */
  'resume-agent': [run: number]
}

/** Does what the operator asks of runs: start, answer, pause, stop, resume, branch and cancel. */
export class TaskManager extends EventEmitter<OperatorEvents> {
  readonly active: ActiveRuns
  readonly queue: Queue
  readonly halting: Halting
  readonly leftAlone: LeftAlone
  readonly audience: Audience
  readonly cards: Cards
  readonly #services: Services
  readonly #repertoire: Repertoire
  readonly #safety: Safety
  #isClosing = false

  /** Marks the runs that a dead engine left as interrupted. Nothing resumes by itself. */
  constructor(services: Services, repertoire: Repertoire) {
    super()
    const stop = (reason: string) => void this.stop(reason)
    const isOwedLight = ({ policy, hasMetTrip, halted }: ActiveRun) =>
      policy.ledBy !== 'operator' && hasMetTrip && !halted.aborted

    this.#services = services
    this.#repertoire = repertoire
    this.#safety = new Safety(services, () => this.active.underWay.some(isOwedLight))
    this.active = new ActiveRuns(services, repertoire, this.#safety, stop)
    this.leftAlone = new LeftAlone(this.active)
    this.audience = new Audience(services, this.leftAlone)
    this.queue = new Queue(services, (run) => this.#launch(run))
    this.halting = new Halting(this.active, this.queue)
    this.cards = new Cards(services)

    this.active.on('end', () => this.cards.follow())
    this.active.on('end', ({ id }) => this.queue.afterRun(id))
    services.guard.on('breach', stop)
    markInterrupted(services.store)
    fillInUnits(services)
  }

  get lab(): RecordedLab {
    const { id, simulated, folder } = this.#services.lab
    return { id, simulated, folder }
  }

  /** The run that has one of these instruments. */
  holderOf(instruments: readonly string[]): number | undefined {
    return this.active.leases.holds.holderOf(instruments)?.id
  }

  isCalling(instruments: readonly string[]): boolean {
    return this.#services.executor.isCalling(instruments)
  }

  get isBusy(): boolean {
    return this.active.underWay.length > 0
  }

  /** As `isBusy`, but for what `pauseBackground` can set aside. */
  get isBusyInForeground(): boolean {
    return this.active.underWay.some(({ policy }) => !policy.background)
  }

  async start(name: string, raw: unknown = {}, folder = this.#services.lab.folder): Promise<Run> {
    const stopsBefore = this.halting.stops
    const admitted = await this.#services.admit(name, raw, folder)
    this.checkNotStopped(name, stopsBefore)
    return this.#launch(createRun(this.#services, admitted))
  }

  /** As `start`, but the run waits for those before it to complete. */
  async lineUp(name: string, raw: unknown = {}, folder = this.#services.lab.folder): Promise<Run> {
    const stopsBefore = this.halting.stops
    const admitted = await this.#services.admit(name, raw, folder)
    const question = await questionAhead(this.#services, admitted)
    this.checkNotStopped(name, stopsBefore)
    return this.queue.add(admitted, question)
  }

  call(name: string, raw: unknown = {}, folder = this.#services.lab.folder): Run {
    this.#checkOpen()
    parseInput(name, this.#services.toolbox.tool(name).input, raw)
    const input = { tool: name, input: raw as JsonObject }
    return this.#launch(createRun(this.#services, { workflow: operatorCall, input, folder }))
  }

  /** Starts a remote caller's run. `note` is committed with it, before anything is done. */
  receive(request: Omit<NewRun, 'folder'>, note: (run: Run) => void): Run {
    if (this.#isClosing) throw new InputError(`${CLOSING} Nothing was sent.`)

    const { store, lab } = this.#services
    const made = store.commit(() => {
      const run = createRun(this.#services, { ...request, folder: lab.folder })
      note(run)
      return run
    })
    return this.#launch(made)
  }

  /** Leaves a message for the conversation's next round. It answers no question, even one in words. */
  send(id: number, text: string, frames: readonly number[]): Run {
    const { store } = this.#services
    const run = store.runs.get(id)
    if (run.policy.ledBy !== 'model') throw new InputError(`Run ${id} is not a conversation.`)

    // The loop or monitor that began this chat has moved on, so it goes on as a run of its own.
    if (run.parent !== null && run.policy.attended && run.status === 'completed') {
      for (const frame of frames) store.frames.get(frame)
      return this.send(createBranch(this.#services, latestCheckpoint(store, id)).id, text, frames)
    }
    if (run.parent !== null && !LISTENING.includes(run.status)) {
      throw new InputError(`Run ${id} is ${run.status}, and only run ${run.parent} can take it up.`)
    }
    refuseIfRemote(rootOf(store, id), 'and takes no messages from here')
    this.#checkResumable(run)
    for (const frame of frames) store.frames.get(frame)

    store.inbox.insert({ run: id, text, frames, delivered: false, at: store.clock.now() })
    return this.#goOn(rootOf(store, id))
  }

  /** `seen` is where the card that the operator read had the instruments. */
  async answer(question: number, answer: Answer, seen?: Values): Promise<void> {
    this.#checkOpen()
    const asked = openQuestion(this.#services, question)
    const isMove = asked.body.kind === 'approval' && answer.kind === 'approve'
    if (isMove || (seen && answer.kind !== 'deny')) await this.cards.checkSeen(asked, seen ?? {})

    const answered = await recordAnswer(this.#services, question, answer)
    if (this.#services.store.runs.get(answered.run).turn === null) this.#endWait(answered.run)
    else this.queue.afterAnswer(answered, answer)
  }

  withdraw(grant: number): Grant {
    this.#checkOpen()
    return withdrawGrant(this.active, this.halting, grant)
  }

  /** Changes what a halted run has yet to do, in a way that its workflow defines. */
  amend(id: number, change: unknown): Promise<Message> {
    this.#checkOpen()
    const workflow = this.active.workflowOf(this.#services.store.runs.get(id))
    return amend(this.#services, workflow, id, change)
  }

  /** Resumes a run, or by default the latest unfinished one. A child goes on with all its family. */
  resume(id?: number): Run {
    const { store } = this.#services
    const named = id === undefined ? this.#latestUnfinished() : store.runs.get(id)
    const run = rootOf(store, named.id)
    refuseIfLeftBehind(named, run)
    if (run.status === 'completed') throw new InputError(`Run ${run.id} has already completed.`)
    if (run.status === 'failed') refuseIfRemote(run, 'who has been told that it failed')

    this.#checkResumable(run)
    if (named.id !== run.id && named.status === 'stopped') liftStop(store, run)
    return run.turn === null ? this.#goOn(run) : this.#startQueueAt(run)
  }

  /** `of` is the run that the operator believes the checkpoint to be in. */
  branch(checkpointId: number, of?: number): Run {
    this.#checkOpen()
    const { store } = this.#services
    const checkpoint = store.checkpoints.get(checkpointId)
    const isInHistory = lineageOf(store, of ?? checkpoint.run).some(({ run, before }) => {
      return run === checkpoint.run && checkpoint.step <= before
    })
    if (!isInHistory) throw new InputError(`Run ${of} has no checkpoint ${checkpointId}.`)

    refuseIfRemote(store.runs.get(checkpoint.run), "and can't be branched")
    this.active.workflowOf(store.runs.get(checkpoint.run))
    return this.#launch(createBranch(this.#services, checkpoint))
  }

  /** Gives a run up for good, with any doubt about its calls. A running call is stopped. */
  async cancel(id: number): Promise<Run> {
    const { store } = this.#services
    const active = this.active.get(id)
    active?.halt(new Halt('cancelled'))
    await this.active.ended(active ? [active] : [])

    const run = store.runs.get(id)
    if (run.status === 'completed') throw new InputError(`Run ${id} has already completed.`)

    giveUp(store, run)
    if (run.status === 'interrupted') await this.active.putBackAfter(run)
    if (run.status === 'waiting') {
      this.#endWait(id)
      this.queue.afterRun(id)
    }
    this.queue.advance()
    return store.runs.get(id)
  }

  /** Ends a live view that uses one of these instruments, if any, and resolves when it is over. */
  endLiveView(reason: string, instruments?: readonly string[]): Promise<void> | undefined {
    const live = this.#services.executor.liveView
    const run = live && this.active.get(live.call.run)
    const isAffected = live?.call.instruments.some((name) => instruments?.includes(name) ?? true)
    if (!run || !isAffected) return undefined

    live.end(reason)
    return this.active.ended([run])
  }

  /** The operator's Stop, which also holds outside agents. Returns what it couldn't make safe. */
  stop(reason?: string): Promise<string[]> {
    const stopping = this.halting.stopAll(reason)
    this.emit('stop')
    return stopping
  }

  /** Sends the safe state if it is due. Resolves with what has been sent and is not confirmed. */
  unconfirmed(): Promise<string[]> {
    this.leftAlone.reviewNow()
    return this.#safety.unconfirmed()
  }

  /**
   * A Stop if anything is running. Otherwise, runs that wait go on waiting, in the database, and the
   * safe state is sent if it would have become due. Resolves with what could not be made safe.
   */
  async close({ safeBecause, isReopening = false }: Closing = {}): Promise<string[]> {
    const { guard } = this.#services
    const { isBusy, leftAlone } = this
    const waiting = this.active.waiting
    const due = isReopening ? undefined : (safeBecause ?? leftAlone.whyDueAtClose)
    const isHandedOver = isReopening && leftAlone.isCountingDown

    this.#isClosing = true
    this.queue.hold(CLOSING)
    for (const run of waiting) run.halt(new Halt('detached'))
    this.emit('close')

    guard.interlocks.close()
    if (isBusy) await this.halting.stopAll(safeBecause ?? CLOSING)
    else if (due) guard.ensureSafe(due)

    const unsafe = await this.#safety.unconfirmed(CLOSING_TRIES_MS, CLOSING_WRITE_MS)
    await guard.close()
    await this.#safety.close()
    leftAlone.close(isHandedOver)
    await this.active.ended(waiting)
    return unsafe
  }

  #latestUnfinished(): Run {
    const condition =
      'parent IS NULL AND turn IS NULL AND status IN (SELECT value FROM json_each(?)) ORDER BY id DESC'
    const run = this.#services.store.runs.first(condition, JSON.stringify(UNFINISHED))
    if (!run) throw new InputError('There is no unfinished run to resume.')
    return run
  }

  /** Each of the operator's requests comes through here, which shows that somebody is there. */
  #checkOpen(): void {
    this.leftAlone.touch()
    if (this.#isClosing) throw new InputError(`${CLOSING} Nothing was sent.`)
  }

  /** For whatever waits between a request and its run. `stopsBefore` is `halting.stops` then. */
  checkNotStopped(name: string, stopsBefore: number): void {
    this.#checkOpen()
    if (this.halting.stops !== stopsBefore) {
      throw new InputError(`${name} was stopped before it began.`)
    }
  }

  #checkResumable(run: Run): void {
    const { id, status } = run
    this.#checkOpen()
    if (status === 'cancelled') throw new InputError(`Run ${id} was cancelled for good.`)
    this.#repertoire.checkResumable(run)
    refuseIfReleased(this.#services, run)
    if (this.active.get(id)?.halted.aborted) {
      throw new InputError(`Run ${id} is still coming to a halt. Try again in a moment.`)
    }
  }

  /** Takes up a run that has been waiting on `id`, itself or a child, since an earlier engine. */
  #endWait(id: number): void {
    const root = rootOf(this.#services.store, id)
    if (root.status === 'waiting') this.#goOn(root)
  }

  #goOn(run: Run): Run {
    const mustWait = this.#isClosing || run.turn !== null
    return mustWait || this.active.get(run.id) ? run : this.#launch(run)
  }

  #startQueueAt({ id }: Run): Run {
    const head = this.queue.head?.id
    if (head !== id) {
      throw new InputError(
        `Run ${id} is queued behind run ${head}. Resume ${head} to start the queue.`,
      )
    }

    this.queue.start()
    return this.#services.store.runs.get(id)
  }

  #launch(run: Run): Run {
    if (run.policy.ledBy === 'outside-agent') this.emit('resume-agent', run.id)
    else void this.active.launch(run)
    return this.#services.store.runs.get(run.id)
  }
}

/** It would only fail, and a failure sends the whole lab's safe state. */
function refuseIfReleased({ store, toolbox, guard }: Services, run: Run): void {
  const goesOn = ({ id, status }: Run) =>
    id === run.id || (status !== 'failed' && LISTENING.includes(status))
  const tools = withChildren(store, run)
    .filter((each) => goesOn(each) && each.policy.approval === 'up-front')
    .flatMap(({ id }) => store.grants.where('run = ?', id))
    .map(({ term }) => term.tool)
  const released = tools.find((tool) => toolbox.isReleased(tool))

  const reason = released ? toolbox.whyOffline(released) : guard.interlocks.whyUnwatched
  if (reason && tools.length > 0) throw new InputError(reason)
}

function refuseIfLeftBehind(child: Run, root: Run): void {
  const hasGoneOn = ['running', 'waiting', 'completed'].includes(root.status)
  if (child.status !== 'failed' || !hasGoneOn) return

  throw new InputError(
    `Run ${root.id} has gone on without run ${child.id}. Branch from one of its checkpoints instead.`,
  )
}

/** Whatever the operator added to it would go to the caller, or change what it has been told. */
function refuseIfRemote({ id, policy }: Run, why: string): void {
  if (policy.remote) throw new InputError(`Run ${id} is a remote caller's, ${why}.`)
}
