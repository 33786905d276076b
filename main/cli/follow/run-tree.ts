import type { Call, CallStatus, Question, Run } from '../../store/records.ts'
import type { Rows } from '../../store/rows.ts'

/** The operator may yet be asked about a call that stands so. */
const UNSETTLED: readonly CallStatus[] = ['awaiting-approval', 'started', 'in-doubt']

/** How a run and its descendants stand, from the feed of all runs. It keeps none of their history. */
export class RunTree {
  root: Run
  /** Why the queue is held. Empty while it is going. */
  queueHold = ''
  lastCall: Call | undefined
  /** Each run of the tree, with the title of the nearest agent's turn that it is part of. */
  readonly #members = new Map<number, string | undefined>()
  readonly #stoppedChildren = new Map<number, Run>()
  readonly #calls = new Map<number, Call>()
  readonly #open = new Map<number, Question>()

  constructor(root: Run) {
    this.root = root
    this.#add(root)
  }

  /** It goes on only if the operator lets it. */
  get isHeld(): boolean {
    const isReady = this.root.turn !== null && this.#open.size === 0
    return this.root.status === 'paused' || (isReady && this.queueHold !== '')
  }

  /** It goes on only once any open question is answered. */
  get isAsking(): boolean {
    return this.root.status === 'waiting' || this.root.turn !== null
  }

  /** Resuming a conversation by its own number would give this run up. */
  get stoppedChild(): Run | undefined {
    const [child] = this.root.policy.ledBy === 'model' ? this.#stoppedChildren.values() : []
    return child
  }

  get questions(): Question[] {
    return [...this.#open.values()]
  }

  includes(run: number): boolean {
    return this.#members.has(run)
  }

  /** The title of the nearest agent's turn that a run is part of, which names the agent. */
  agentBehind(id: number | null): string | undefined {
    return id === null ? undefined : this.#members.get(id)
  }

  callOf(question: Question): Call | undefined {
    return question.call === null ? undefined : this.#calls.get(question.call)
  }

  apply({ runs, calls, questions }: Rows): void {
    for (const run of runs.toSorted((a, b) => a.id - b.id)) {
      if (run.parent !== null && this.includes(run.parent)) this.#add(run)
      if (run.id === this.root.id) this.root = run
      else if (this.includes(run.id) && run.status === 'stopped')
        this.#stoppedChildren.set(run.id, run)
      else this.#stoppedChildren.delete(run.id)
    }

    for (const call of calls.filter(({ run }) => this.includes(run))) {
      this.#calls.set(call.id, call)
      if (call.id >= (this.lastCall?.id ?? 0)) this.lastCall = call
    }

    for (const question of questions.filter(({ run }) => this.includes(run))) {
      if (question.status === 'open') this.#open.set(question.id, question)
      else this.#open.delete(question.id)
    }

    this.#forgetSettledCalls()
  }

  #add(run: Run): void {
    const isTurn = run.presentation.agent !== undefined
    this.#members.set(run.id, isTurn ? run.title : this.agentBehind(run.parent))
  }

  #forgetSettledCalls(): void {
    const askedAbout = new Set(this.questions.map(({ call }) => call))
    for (const { id, status } of this.#calls.values()) {
      if (!UNSETTLED.includes(status) && !askedAbout.has(id)) this.#calls.delete(id)
    }
  }
}
