import { SerialQueue } from '../../../common/serial-queue.ts'
import { NotSent } from '../../executor/call-request.ts'
import type { ActiveRuns } from '../../tasks/active-runs.ts'
import { createRun } from '../../tasks/run-rows.ts'
import { type AgentRequest, agentRun } from './agent-run.ts'
import { PendingRequest } from './pending-request.ts'
import { type AgentReply, replyUnsent } from './reply.ts'
import { type Onlooker, watchRequest } from './watch-request.ts'

const CANCELLED = new NotSent('skipped', 'The agent cancelled it.')
const GONE = new NotSent('skipped', 'The agent went away.')

export interface Asker extends Onlooker {
  /** Aborts when the agent takes the request back. */
  readonly cancelled: AbortSignal
  /** Aborts when the reply can no longer be delivered. */
  readonly gone: AbortSignal
}

/** What a connection needs of the lab that receives it. */
export interface Reception {
  readonly active: ActiveRuns
  /** Aborts, with a NotSent, when all the requests made so far must end. */
  readonly interrupted: AbortSignal
  obstacleTo(request: AgentRequest): NotSent | undefined
  /** Gives a run the status that it has between requests. */
  rest(run: number, halt?: 'paused' | 'cancelled'): void
  /** An agent has vanished in mid-action. */
  leaveSafe(request: AgentRequest): Promise<void>
  forget(session: AgentSession): void
}

/** One connection of an outside agent. Its requests go one by one in one run, whose grants they share. */
export class AgentSession {
  run: number | undefined
  pending: PendingRequest | undefined
  readonly #agents: Reception
  readonly #client: string
  readonly #closed = new AbortController()
  readonly #requests = new SerialQueue()

  constructor(agents: Reception, client: string) {
    this.#agents = agents
    this.#client = client
  }

  /** Resolves with the outcome, after which nothing more of the request can be sent. */
  request(request: AgentRequest, asker: Asker): Promise<AgentReply> {
    const { interrupted } = this.#agents
    const gone = AbortSignal.any([asker.gone, this.#closed.signal])
    const ended = AbortSignal.any([interrupted, gone, asker.cancelled])
    const why = (): NotSent => {
      if (interrupted.aborted) return interrupted.reason
      return gone.aborted ? GONE : CANCELLED
    }

    return this.#requests.run(async () => {
      if (ended.aborted) return replyUnsent(why(), null)

      const reply = await this.#serve(request, asker, ended, why)
      const wasCutShort = reply.outcome === 'stopped' || reply.outcome === 'in-doubt'
      if (wasCutShort && why() === GONE) await this.#agents.leaveSafe(request)
      return reply
    })
  }

  /** Gives up all that the agent has asked for, and resolves when that has come to rest. */
  async close(): Promise<void> {
    this.#closed.abort()
    await this.#requests.drained()
    this.#agents.forget(this)
  }

  async #serve(request: AgentRequest, asker: Asker, ended: AbortSignal, why: () => NotSent) {
    const agents = this.#agents
    const run = this.#openRun()
    const pending = new PendingRequest(agents.active, run, request, (halt) =>
      agents.rest(run, halt),
    )
    const giveUp = () => pending.giveUp(why())
    const stopWatching = watchRequest(agents.active.services.store, pending, request.name, asker)

    this.pending = pending
    ended.addEventListener('abort', giveUp)
    try {
      const obstacle = agents.obstacleTo(request)
      if (obstacle) pending.refuse(obstacle)
      else pending.proceed()
      return await pending.reply()
    } finally {
      this.pending = undefined
      ended.removeEventListener('abort', giveUp)
      stopWatching()
    }
  }

  /** A run that the operator gave up is followed by a new one, which has none of its grants. */
  #openRun(): number {
    const { services } = this.#agents.active
    if (this.run === undefined || services.store.runs.get(this.run).status === 'cancelled') {
      const details = { input: { client: this.#client }, folder: services.lab.folder }
      this.run = createRun(services, { workflow: agentRun, ...details }).id
    }
    return this.run
  }
}
