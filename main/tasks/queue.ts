import { InputError, messageOf } from '../../common/errors.ts'
import { whatBecameOf } from '../../common/text/run-ending.ts'
import { describeDenial } from '../executor/approvals.ts'
import type { Answer, Question, Run } from '../store/records.ts'
import type { RunPolicy } from '../store/run-policy.ts'
import type { NewRun } from './declaration.ts'
import { createRun, latestCheckpoint } from './run-rows.ts'
import type { Services } from './services.ts'
import type { GrantQuestion } from './workflow-grant.ts'

const BEGUN = `parent IS NULL AND turn IS NULL AND status IN ('queued', 'running', 'waiting')`

/**
 * Runs that are lined up to begin one after another. Their order and their approvals are rows.
 * Whether the queue is going is not, so that nothing begins at start-up.
 */
export class Queue {
  readonly #services: Services
  readonly #launch: (run: Run) => void
  #heldBecause: string | null = null
  #isDeferred = false

  constructor(services: Services, launch: (run: Run) => void) {
    this.#services = services
    this.#launch = launch
    this.hold('Fiducial was restarted.')
    services.guard.interlocks.on('trip', () => this.#holdIfBetweenRuns())
    services.guard.on('send', ({ kind, text }) => kind === 'lapse' && this.hold(text))
  }

  get isGoing(): boolean {
    return this.#heldBecause === null
  }

  get heldBecause(): string | null {
    return this.#heldBecause
  }

  get head(): Run | undefined {
    return this.#services.store.runs.first('turn IS NOT NULL ORDER BY turn')
  }

  /** Makes a run at the end of the line, and asks at once for the approval that it will need. */
  add(details: NewRun, question: GrantQuestion | undefined): Run {
    const { store } = this.#services
    const last = store.runs.first('turn IS NOT NULL ORDER BY turn DESC')

    const { id } = store.commit(() => {
      const run = createRun(this.#services, details)
      if (question) {
        store.questions.ask(latestCheckpoint(store, run.id), { ...question, text: run.title })
      }
      return store.runs.update(run.id, { status: 'queued', turn: (last?.turn ?? 0) + 1 })
    })

    if (!last) this.start()
    return store.runs.get(id)
  }

  /** Puts a run in front of another, or with no other at the end. */
  move(id: number, before?: number): void {
    const { store } = this.#services
    const line = store.runs.where('turn IS NOT NULL ORDER BY turn')
    const indexOf = (run: number) => {
      const index = line.findIndex((each) => each.id === run)
      if (index < 0) throw new InputError(`Run ${run} is not in the queue.`)
      return index
    }

    const moved = line.splice(indexOf(id), Number(id !== before))
    line.splice(before === undefined ? line.length : indexOf(before), 0, ...moved)
    store.commit(() => {
      for (const [index, run] of line.entries()) {
        if (run.turn !== index + 1) store.runs.update(run.id, { turn: index + 1 })
      }
    })
    this.advance()
  }

  start(): void {
    this.#heldBecause = null
    this.#services.emit({ kind: 'queue', text: '' })
    this.advance()
  }

  /** Lets no further run begin. */
  hold(reason: string): void {
    this.#heldBecause = reason
    this.#services.emit({ kind: 'queue', text: reason })
  }

  /** Keeps the gap after the present run open, as for reopening the lab, until `proceed`. */
  defer(): void {
    this.#isDeferred = true
  }

  proceed(): void {
    if (this.#isDeferred && this.#services.guard.interlocks.reason) this.#holdIfBetweenRuns()
    this.#isDeferred = false
    this.advance()
  }

  /** What comes next may rely on what came before, so anything but completion holds the queue. */
  afterRun(id: number): void {
    const { store } = this.#services
    if (!this.isGoing || !store.isOpen) return

    const run = store.runs.get(id)
    if (run.parent !== null || !countsInQueue(run.policy)) return

    if (run.status === 'completed') this.advance()
    else this.hold(`Run ${id} ${whatBecameOf(run)}.`)
  }

  /** A run that is denied leaves the line, and the rest go on. */
  afterAnswer(question: Question, answer: Answer): void {
    if (answer.kind === 'deny') {
      this.#services.store.commit(() => {
        this.#services.store.questions.spend(question.id)
        this.#deny(question.run, describeDenial(answer))
      })
    }
    this.advance()
  }

  /** Begins the first run, if it has its approval and no other run is under way. */
  advance(): void {
    const { runs, questions } = this.#services.store
    const head = this.isGoing && !this.#isDeferred ? this.head : undefined
    if (!head || this.#isAnotherFirst) return
    if (questions.first(`run = ? AND status = 'open'`, head.id)) return

    try {
      // The run is recorded as made in the lab that it begins in, which may since have become real.
      const { id: lab, simulated } = this.#services.lab
      this.#launch(head.lab === lab ? head : runs.update(head.id, { lab, simulated }))
      if (!countsInQueue(head.policy)) this.advance()
    } catch (error) {
      this.hold(`Run ${head.id} could not begin. ${messageOf(error)}`)
    }
  }

  get #isAnotherFirst(): boolean {
    return this.#services.store.runs.where(BEGUN).some(({ policy }) => countsInQueue(policy))
  }

  /** With no run under way to have the safe state undone, the next would begin in the dark. */
  #holdIfBetweenRuns(): void {
    if (!this.isGoing || !this.head || this.#isAnotherFirst) return
    this.hold('An interlock tripped between two runs.')
  }

  #deny(id: number, error: string): void {
    const { store, clock } = this.#services
    const denied = { status: 'failed', ending: 'denied', turn: null, error } as const
    store.runs.update(id, { ...denied, updatedAt: clock.now() })
  }
}

/** Single calls, monitors and other labs' requests come and go beside the queue. */
function countsInQueue({ ledBy, background, remote }: RunPolicy): boolean {
  return (ledBy === 'workflow' || ledBy === 'model') && !background && !remote
}
