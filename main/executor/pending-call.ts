import type { Call, Question } from '../store/records.ts'
import type { Attempt } from './attempt.ts'
import { NotSent, RUN_STOPPED, refusing, type Sender } from './call-request.ts'
import type { Dispatch, Dispatcher, ExecutorParts } from './dispatcher.ts'
import { whyNotGiven } from './policy.ts'
import { READ_ONLY, Tripped } from './restrictions.ts'
import type { Tool } from './tool.ts'

/**
 * One attempt at a call, from its checks to its outcome. Its run takes it through `check`, `hear`
 * and `send`, and does any waiting between them: for the operator, its instruments or an interlock.
 */
export class PendingCall {
  readonly #parts: ExecutorParts
  readonly #dispatcher: Dispatcher
  readonly #attempt: Attempt
  readonly #sender: Sender
  #dispatch: Dispatch | undefined

  constructor(parts: ExecutorParts, dispatcher: Dispatcher, attempt: Attempt, sender: Sender) {
    this.#parts = parts
    this.#dispatcher = dispatcher
    this.#attempt = attempt
    this.#sender = sender
  }

  /** What its run must have leased before it is sent. Undefined for a call that only looks. */
  get needs(): Need | undefined {
    const { tool, isGuarded } = this.#checked
    if (!isGuarded) return undefined

    const { isApproved } = this.#attempt
    const { instruments, kind } = tool
    return { instruments, isApproved, isSet: kind === 'set', isShared: kind === 'live' }
  }

  /** Resolves with the question that the operator must answer first, if any. May throw NotSent. */
  async check(): Promise<Question | undefined> {
    const [attempt, sender] = [this.#attempt, this.#sender]
    const tool = await this.#findTool()

    // A numerical workflow's reads are measurements, so they are guarded as its acts are.
    const isGuarded = actsOnLab(tool) || sender.sponsors[0]?.confined === true
    const dispatch = { attempt, tool, sender, isGuarded }
    const plan = () => this.#dispatcher.plan(dispatch)
    const question = await this.#parts.approvals.questionFor(attempt, tool, sender, plan)

    this.#dispatch = dispatch
    return question
  }

  /** Call it once that question has been answered. Throws NotSent for a no. */
  hear(question: Question): void {
    this.#parts.approvals.hear(this.#attempt, question)
  }

  /** Skips a call whose approval was for another move. A further attempt has to ask again. */
  voidApproval(reason: string): never {
    this.#attempt.note({ authority: null })
    throw new NotSent('skipped', reason)
  }

  /**
   * Resolves with the call's row once that has an outcome. A run's call that meets a trip, or the
   * safe state since `interruption` was taken, resolves with nothing, and may be sent later.
   */
  async send(interruption: AbortSignal): Promise<Call | undefined> {
    try {
      return await this.#dispatcher.sendInLine(this.#checked, interruption)
    } catch (error) {
      if (error instanceof Tripped && this.#attempt.request.askedBy !== 'operator') return undefined
      throw error
    }
  }

  /** For undoing an interlock's safe state: held to the limits and recorded, but it never asks. */
  async sendUnasked(): Promise<Call> {
    const tool = await this.#findTool()
    const dispatch = { attempt: this.#attempt, tool, sender: this.#sender, isGuarded: false }
    return this.#dispatcher.sendInLine(dispatch)
  }

  /** Records why it was not sent. Throws instead if its run is paused, or the error is no refusal. */
  giveUp(error: unknown): Call {
    const [attempt, sender] = [this.#attempt, this.#sender]
    if (attempt.row?.status === 'started') throw error
    if (sender.stopped.aborted) return attempt.decline(RUN_STOPPED)

    sender.halted.throwIfAborted()
    if (error instanceof NotSent) return attempt.decline(error)
    throw error
  }

  get #checked(): Dispatch {
    if (!this.#dispatch) throw new Error('A call must be checked before it is sent.')
    return this.#dispatch
  }

  async #findTool(): Promise<Tool> {
    const { tool: name, input, askedBy } = this.#attempt.request
    const barred = whyNotGiven(this.#sender.allowances ?? [], name, input)

    // An agent is never steered toward a tool that it wasn't given.
    const tool = await refusing(async () => this.#parts.toolbox.tool(name)).catch((error) => {
      throw barred ? new NotSent('refused', barred) : error
    })
    this.#attempt.noteTool(tool)
    this.#sender.halted.throwIfAborted()

    if (barred) throw new NotSent('refused', barred)
    if (tool.operatorOnly && askedBy !== 'operator') {
      throw new NotSent('refused', `Only the operator can call ${tool.name}.`)
    }
    if (this.#parts.readOnly && actsOnLab(tool)) throw new NotSent('refused', READ_ONLY)
    return tool
  }
}

/** The instruments of a call, and whether the operator has approved it or it only sets. */
export type Need = {
  readonly instruments: readonly string[]
  readonly isApproved?: boolean
  readonly isSet?: boolean
  /** It needs them to be free when it begins, and keeps them from nobody. */
  readonly isShared?: boolean
}

function actsOnLab({ effect, isClerical }: Tool): boolean {
  return effect === 'act' && !isClerical
}
