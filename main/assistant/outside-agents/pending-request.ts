import { NotSent, RUN_STOPPED } from '../../executor/call-request.ts'
import { withChildren } from '../../store/lineage.ts'
import type { Call, Checkpoint, Run } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import type { ActiveRun } from '../../tasks/active-run.ts'
import type { ActiveRuns } from '../../tasks/active-runs.ts'
import { Halt } from '../../tasks/halt.ts'
import { latestCheckpoint, saveCheckpoint } from '../../tasks/run-rows.ts'
import { type AgentRequest, agentRun, BY_AGENT, dropRequests } from './agent-run.ts'
import { type AgentReply, replyOfCall, replyOfWorkflow, replyUnsent } from './reply.ts'

/** Records what the run does next. `halt` is the operator's Pause or cancellation, if any. */
type Rest = (halt: 'paused' | 'cancelled' | undefined) => void

/** One request of an agent, from its arrival until it is answered or given up. */
export class PendingRequest {
  readonly run: number
  readonly #active: ActiveRuns
  readonly #store: Store
  readonly #request: AgentRequest
  readonly #rest: Rest
  readonly #checkpoint: Checkpoint
  readonly #earlierChild: number
  readonly #reply = Promise.withResolvers<AgentReply>()
  readonly #ownHalt = new Halt('stopped')
  #carrying: ActiveRun | undefined
  #launched: Promise<void> | undefined
  #givenUp: { readonly why: NotSent; readonly seq: number } | undefined
  #hasEnded = false

  constructor(active: ActiveRuns, run: number, request: AgentRequest, rest: Rest) {
    const { store } = active.services
    const step = latestCheckpoint(store, run).step + 1

    this.run = run
    this.#active = active
    this.#store = store
    this.#request = request
    this.#rest = rest
    this.#checkpoint = saveCheckpoint(store, agentRun, { run, step }, request)
    this.#earlierChild = store.runs.first('parent = ? ORDER BY id DESC', run)?.id ?? 0
  }

  get call(): Call | undefined {
    const { run, step } = this.#checkpoint
    return this.#store.calls.first('run = ? AND step = ? ORDER BY id DESC', run, step)
  }

  get child(): Run | undefined {
    return this.#store.runs.first('parent = ? AND id > ?', this.run, this.#earlierChild)
  }

  /** Resolves once the run is free for another request. */
  reply(): Promise<AgentReply> {
    return this.#reply.promise.finally(() => this.#launched)
  }

  /** Begins, or goes on after Pause. */
  proceed(): void {
    if (this.#hasEnded || this.#carrying) return

    const running = this.#active.launch(this.#store.runs.get(this.run), undefined, agentRun)
    this.#carrying = this.#active.get(this.run)
    this.#launched = running.then(() => this.#afterRun()).catch(this.#reply.reject)
  }

  /** Records the request without beginning it. */
  refuse(why: NotSent): void {
    const { run, step } = this.#checkpoint
    const { name: tool, input } = this.#request
    this.#active.services.executor.decline(
      { run, step, key: 'refused', tool, input, ...BY_AGENT },
      why,
    )
    void this.#end(undefined)
  }

  /** Stops what is running and withdraws what is waiting, for good. */
  giveUp(why: NotSent): void {
    if (this.#hasEnded || this.#givenUp) return
    this.#givenUp = { why, seq: this.#store.seq }

    if (!this.#carrying) void this.#end('paused')
    else if (!this.#carrying.stopped.aborted) this.#carrying.halt(this.#ownHalt)
  }

  /** The runner has recorded how the step ended. The run itself outlasts each request. */
  async #afterRun(): Promise<void> {
    const haltedBy = this.#carrying?.haltedBy
    const { status, error } = this.#store.runs.get(this.run)
    this.#carrying = undefined

    if (status === 'failed') {
      this.#givenUp ??= { why: new NotSent('refused', error ?? ''), seq: this.#store.seq }
      return this.#end(undefined)
    }

    // A request that Pause cut short goes on if it is resumed while its agent still waits.
    if (status === 'paused' && !this.#givenUp) return

    const halt = haltedBy?.status
    await this.#end(halt === 'paused' || halt === 'cancelled' ? halt : undefined)
  }

  #end(halt: Parameters<Rest>[0]): Promise<void> {
    this.#hasEnded = true
    const onDelay = (text: string) => {
      this.#active.services.emit({ kind: 'delay', run: this.run, text })
    }

    const record = () => {
      dropRequests(this.#store, this.run)
      this.#explain()
      this.#rest(halt)
      return this.#describe()
    }
    return this.#store.insist(record, onDelay).then(this.#reply.resolve, this.#reply.reject)
  }

  /** The executor puts every halt down to the operator. */
  #explain(): void {
    if (!this.#givenUp) return

    const { why, seq } = this.#givenUp
    const { calls } = this.#store
    const { child } = this
    const below = child ? withChildren(this.#store, child).map(({ id }) => id) : []
    const changed = `run = ? AND id IN (SELECT row FROM changes WHERE seq > ? AND kind = 'calls')`

    for (const run of [this.run, ...below]) {
      const ended = calls.where(changed, run, seq)
      for (const { id, status } of ended) {
        if (status === 'skipped') calls.update(id, { status: why.outcome, reason: why.reason })
        if (status === 'stopped') calls.update(id, { reason: why.message })
      }
    }
  }

  #describe(): AgentReply {
    const { call, child } = this
    if (call) return replyOfCall(call)
    if (child) return replyOfWorkflow(this.#store, child, this.#givenUp?.why)
    return replyUnsent(this.#givenUp?.why ?? RUN_STOPPED, this.run)
  }
}
