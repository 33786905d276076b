import { InputError } from '../../../common/errors.ts'
import { type Json, type JsonObject, valueAt } from '../../../common/json.ts'
import { whyNotGiven } from '../../executor/policy.ts'
import type { Briefing } from '../../store/message-records.ts'
import type { Call } from '../../store/records.ts'
import type { ActiveRun } from '../../tasks/active-run.ts'
import { latestAttempt } from '../../tasks/calls.ts'
import type { Journal } from '../../tasks/journal.ts'
import type { AssistedStep } from '../assistant.ts'
import type { ToolOffer } from '../models/model.ts'
import { Blackboard, BOARD_TOOLS } from './blackboard.ts'
import { DELEGATE_TOOL, subagentInput, whyNoDelegation, whyNoMoreSubagents } from './delegation.ts'

/** The effects with which a conversation works with other agents. They reach no instrument. */
export class Team {
  readonly #run: ActiveRun
  readonly #journal: Journal
  readonly #step: AssistedStep

  constructor(step: AssistedStep) {
    this.#run = step.run
    this.#journal = step.journal
    this.#step = step
  }

  get tools(): ToolOffer[] {
    const boardTools = this.#blackboard ? BOARD_TOOLS : []
    return [
      ...boardTools.filter(({ name }) => !whyNotGiven(this.#run.allowances, name)),
      ...(whyNoDelegation(this.#step) ? [] : [DELEGATE_TOOL]),
    ]
  }

  get topics(): Briefing {
    const blackboard = this.#blackboard?.describe()
    return blackboard ? { blackboard } : {}
  }

  /** Checks a call of `delegate`, and gives the input for the subagent. Throws InputError. */
  async subagentFor(asked: Json, labTools: readonly ToolOffer[]): Promise<JsonObject> {
    const own = [...labTools, ...this.tools].map(({ name }) => name)

    const input = await this.#journal.remember<JsonObject | string>('delegation', async () => {
      try {
        return whyNoDelegation(this.#step) ?? subagentInput(this.#step, own, asked)
      } catch (error) {
        if (error instanceof InputError) return error.message
        throw error
      }
    })
    if (typeof input === 'string') throw new InputError(input)
    return input
  }

  /** Agents that run side by side share one count of subagents. */
  whyNoMoreSubagents(): string | undefined {
    return whyNoMoreSubagents(this.#step)
  }

  isBoardTool(tool: string): boolean {
    return BOARD_TOOLS.some(({ name }) => name === tool)
  }

  /** A write is committed with its call, so a crash leaves both or neither. */
  useBoard(tool: string, input: Json): Call {
    const run = this.#run
    const { place } = this.#journal
    const key = this.#journal.nextKey('call')
    const request = { ...place, key, tool, input, askedBy: 'model' } as const
    const effect = tool === 'blackboard.write' ? 'act' : 'read'

    const earlier = latestAttempt(run, request)
    if (earlier) return earlier

    run.halted.throwIfAborted()
    return run.services.executor.transact(request, effect, () => {
      const board = this.#blackboard
      const barred = whyNotGiven(run.allowances, tool)
      if (!board || barred) throw new InputError(barred ?? 'Only a flow has a blackboard.')

      return effect === 'act' ? board.write(input, place, this.#name) : board.read(input)
    })
  }

  get #blackboard(): Blackboard | undefined {
    return Blackboard.of(this.#step.assistant, this.#run.services.store, this.#run.id)
  }

  get #name(): string {
    const { input, workflow } = this.#run.services.store.runs.get(this.#run.id)
    return String(valueAt(input, 'name') ?? workflow)
  }
}
