import { InputError } from '../../common/errors.ts'
import type { Json } from '../../common/json.ts'
import type { Call } from '../store/records.ts'
import { Attempt } from './attempt.ts'
import {
  type Caller,
  type CallRequest,
  NotSent,
  RUN_STOPPED,
  refusing,
  type Sender,
} from './call-request.ts'
import { Dispatcher, type ExecutorParts, type Turn } from './dispatcher.ts'
import { Lines } from './lines.ts'
import { READ_ONLY, Tripped } from './restrictions.ts'
import type { Tool } from './tool.ts'

/** The plan of a call that reaches only the database. `run` throws InputError before it writes. */
export type Transaction = { readonly summary: string; run(): Json }

/**
 * The one door to the instruments. An act is parsed, checked, approved, queued, checked again,
 * committed as started, run, read back, and committed with its outcome.
 */
export class Executor {
  readonly #parts: ExecutorParts
  readonly #dispatcher: Dispatcher
  readonly #lines = new Lines()
  readonly #sending = new Set<Turn>()

  constructor(parts: ExecutorParts) {
    this.#parts = parts
    this.#dispatcher = new Dispatcher(parts)
  }

  /**
   * Makes one attempt at a call, and resolves with its row once that has an outcome. It rejects,
   * with nothing sent, if the caller is paused or the database can't be written.
   */
  execute(request: CallRequest, caller: Caller, earlier?: Call): Promise<Call> {
    const { store, approvals } = this.#parts
    const attempt = new Attempt(store, request, earlier)

    return this.#conclude(attempt, caller, async (tool) => {
      // A numerical workflow's reads are measurements, so they are guarded as its acts are.
      const isGuarded = actsOnLab(tool) || caller.sponsors[0]?.confined === true
      const turn = { attempt, tool, sender: caller, isGuarded }

      await approvals.obtain(attempt, tool, caller, () => this.#dispatcher.plan(turn))
      return this.#sendWhenClear(turn, caller)
    })
  }

  /** For undoing an interlock's safe state: held to the limits and recorded, but it never asks. */
  executeUnasked(request: CallRequest, sender: Sender): Promise<Call> {
    const attempt = new Attempt(this.#parts.store, request)
    return this.#conclude(attempt, sender, (tool) => {
      return this.#sendInTurn({ attempt, tool, sender, isGuarded: false })
    })
  }

  /** For a call that reaches only the database. Its work and its outcome are one commit. */
  transact(request: CallRequest, effect: Tool['effect'], plan: () => Transaction): Call {
    const { store } = this.#parts
    const attempt = new Attempt(store, request)
    attempt.note({ effect })

    try {
      const { summary, run } = plan()
      attempt.note({ summary, sent: request.input, authority: 'policy' })

      const times = { startedAt: Date.now(), endedAt: Date.now() }
      return store.commit(() => attempt.save({ status: 'succeeded', result: run(), ...times }))
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      return attempt.decline(new NotSent('refused', error.message))
    }
  }

  /** Records a call that its own run won't make. */
  decline(request: CallRequest, why: NotSent): Call {
    return new Attempt(this.#parts.store, request).decline(why)
  }

  /** Whether a call on one of these instruments has left the queue and has no outcome yet. */
  isCalling(instruments: readonly string[]): boolean {
    const used = [...this.#sending].flatMap(({ tool }) => tool.instruments)
    return used.some((name) => instruments.includes(name))
  }

  #sendInTurn(turn: Turn, interruption?: AbortSignal): Promise<Call> {
    const { attempt, tool, sender } = turn
    const send = () => {
      this.#sending.add(turn)
      return this.#dispatcher.send(turn, interruption).finally(() => this.#sending.delete(turn))
    }

    if (tool.instruments.length === 0) return send()
    return tool.effect === 'act' && attempt.request.askedBy !== 'operator'
      ? this.#lines.runAct(tool.instruments, send, sender.halted)
      : this.#lines.run(tool.instruments, send, sender.halted)
  }

  /** A run's call that meets a trip or the safe state leaves its line, and joins it afterwards. */
  async #sendWhenClear(turn: Turn, caller: Caller): Promise<Call> {
    const { attempt, tool, isGuarded } = turn
    const intent = { isApproved: attempt.isApproved, isSet: tool.kind === 'set' }

    for (;;) {
      const interruption = this.#parts.guard.nextInterruption
      if (isGuarded) await caller.takeInstruments(tool.instruments, intent)

      try {
        return await this.#sendInTurn(turn, interruption)
      } catch (error) {
        if (!(error instanceof Tripped) || attempt.request.askedBy === 'operator') throw error
      }
      await caller.waitUntilClear()
    }
  }

  async #conclude(attempt: Attempt, sender: Sender, work: (tool: Tool) => Promise<Call>) {
    try {
      const { tool: name, input } = attempt.request
      const barred = sender.whyBarred?.(name, input)

      // An agent is never steered toward a tool that it wasn't given.
      const tool = await refusing(async () => this.#parts.toolbox.tool(name)).catch((error) => {
        throw barred ? new NotSent('refused', barred) : error
      })
      attempt.noteTool(tool)
      sender.halted.throwIfAborted()

      if (barred) throw new NotSent('refused', barred)

      if (tool.operatorOnly && attempt.request.askedBy !== 'operator') {
        throw new NotSent('refused', `Only the operator can call ${tool.name}.`)
      }
      if (this.#parts.readOnly && actsOnLab(tool)) throw new NotSent('refused', READ_ONLY)
      return await work(tool)
    } catch (error) {
      if (attempt.row?.status === 'started') throw error
      if (sender.stopped.aborted) return attempt.decline(RUN_STOPPED)

      sender.halted.throwIfAborted()
      if (error instanceof NotSent) return attempt.decline(error)
      throw error
    }
  }
}

function actsOnLab({ effect, isClerical }: Tool): boolean {
  return effect === 'act' && !isClerical
}
