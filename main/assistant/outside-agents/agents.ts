import { NotSent } from '../../executor/call-request.ts'
import type { ActiveRuns } from '../../tasks/active-runs.ts'
import { setStatus } from '../../tasks/run-rows.ts'
import type { TaskManager } from '../../tasks/task-manager.ts'
import { type AgentRequest, agentRun, dropRequests, questionsIn } from './agent-run.ts'
import { type Offer, offersOf } from './offers.ts'
import { AgentSession, type Reception } from './session.ts'

/** Some agents connect afresh for each call, so one that has just left may well be back. */
const RECENT_MS = 60_000

/** The outside agents of a lab, and what the operator's Stop, Pause and Resume mean for them. */
export class Agents implements Reception {
  readonly active: ActiveRuns
  readonly #stop: () => Promise<string[]>
  readonly #sessions = new Set<AgentSession>()

  /** The runs that the operator halted. No agent acts while there is one, however it reconnects. */
  readonly #held = new Map<number, 'stopped' | 'paused'>()
  readonly #closed = new AbortController()
  #interruption = new AbortController()

  /** Whoever made the requests that an earlier engine left is no longer waiting for them. */
  constructor(tasks: TaskManager) {
    this.active = tasks.active
    this.#stop = () => tasks.halting.stopAll('An outside agent called Stop, or left in mid-action.')
    tasks.on('stop', () => this.#hold())
    tasks.on('close', () => this.#closed.abort(new NotSent('skipped', 'Fiducial is closing.')))
    tasks.on('resume-agent', (run) => this.#resume(run))

    const { store } = tasks.active.services
    const unfinished = `workflow = ? AND status NOT IN ('completed', 'cancelled')`
    for (const { id, status } of store.runs.where(unfinished, agentRun.name)) {
      if (status === 'stopped' || status === 'paused') this.#held.set(id, status)
      dropRequests(store, id)
      this.rest(id)
    }
  }

  get offers(): Offer[] {
    return offersOf(this.active.services)
  }

  /** Whether an agent is waiting for a reply, which only this engine can give it. */
  get isAsking(): boolean {
    return [...this.#sessions].some(({ pending }) => pending)
  }

  /** Aborts, with a NotSent, when all the requests made so far must end. */
  get interrupted(): AbortSignal {
    return AbortSignal.any([this.#closed.signal, this.#interruption.signal])
  }

  connect(client: string): AgentSession {
    const session = new AgentSession(this, client)
    this.#sessions.add(session)
    return session
  }

  forget(session: AgentSession): void {
    this.#sessions.delete(session)
  }

  /** Stop, on an agent's word. Unlike the operator's, it keeps no agent from asking again. */
  stop(): Promise<string[]> {
    const stopping = this.#stop()
    this.#interrupt('An outside agent called Stop.')
    return stopping
  }

  /** After an agent vanished in mid-action: the safe state, unless others have taken over. */
  async leaveSafe(request: AgentRequest): Promise<void> {
    const isAlone = this.active.all.length === 0 && !this.isAsking
    if (isAlone && !this.#standingHold && !this.#isRead(request)) await this.#stop()
  }

  /** The operator's Stop. An agent that is between two calls is stopped too. */
  #hold(): void {
    const busy = [...this.#sessions].flatMap(({ pending }) => pending?.run ?? [])
    const idle = busy.length === 0 ? this.#latestInUse() : undefined

    for (const run of busy) this.#held.set(run, 'stopped')
    this.#interrupt('The operator pressed Stop.')
    if (idle === undefined) return

    this.#held.set(idle, 'stopped')
    this.rest(idle)
  }

  /** Lets agents act again. A paused request goes on only if its agent is still waiting. */
  #resume(run: number): void {
    const pending = [...this.#sessions].find((session) => session.pending?.run === run)?.pending
    this.#held.delete(run)
    if (pending) pending.proceed()
    else this.rest(run)
  }

  /** Gives a run the status that it has between requests. */
  rest(run: number, halt?: 'paused' | 'cancelled'): void {
    const { store } = this.active.services
    if (halt === 'cancelled' || store.runs.get(run).status === 'cancelled') {
      setStatus(store, run, 'cancelled')
      return
    }

    if (halt && !this.#held.has(run)) this.#held.set(run, halt)
    const isInDoubt = questionsIn(store, run).length > 0
    setStatus(store, run, this.#held.get(run) ?? (isInDoubt ? 'waiting' : 'completed'))
  }

  obstacleTo(request: AgentRequest): NotSent | undefined {
    const { name } = request
    if (this.active.services.approvals.ruleFor(name) === 'deny') {
      return new NotSent('denied', `The lab file denies ${name}.`)
    }

    const hold = this.#standingHold
    if (!hold || this.#isRead(request)) return undefined

    const [run, status] = hold
    return new NotSent(
      'refused',
      `The operator ${status} run ${run}. Outside agents can only read until the operator ` +
        `resumes it, in the console or with \`fiducial resume ${run}\`.`,
    )
  }

  /** Giving a halted run up lifts its hold, as resuming it does. */
  get #standingHold() {
    const { runs } = this.active.services.store
    return [...this.#held].find(([run]) => runs.get(run).status !== 'cancelled')
  }

  #isRead({ name }: AgentRequest): boolean {
    const { tools } = this.active.services.toolbox
    return tools.some((tool) => tool.name === name && tool.effect === 'read')
  }

  #interrupt(reason: string): void {
    this.#interruption.abort(new NotSent('skipped', reason))
    this.#interruption = new AbortController()
  }

  #latestInUse(): number | undefined {
    const connected = [...this.#sessions].flatMap(({ run }) => run ?? [])
    const condition = `workflow = ? AND status != 'cancelled'
      AND (updatedAt > ? OR id IN (SELECT value FROM json_each(?))) ORDER BY updatedAt DESC`
    const values = [
      agentRun.name,
      this.active.services.clock.now() - RECENT_MS,
      JSON.stringify(connected),
    ]
    return this.active.services.store.runs.first(condition, ...values)?.id
  }
}
