import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../../common/errors.ts'
import type { Answer, Authority, Call, Grant, Question } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import type { Attempt } from './attempt.ts'
import { NotSent, type Sender, type Sponsor } from './call-request.ts'
import type { Grants } from './grants.ts'
import { type ApprovalRule, type Verdict, verdictFor } from './policy.ts'
import type { Plan, Tool } from './tool.ts'

/** The operator or the lab file has said no to a whole run, or to its going on. */
export class Denied extends InputError {}

export type Mandate = { readonly authority: Authority; readonly grants: readonly Grant[] }

/** Decides on whose word a call may be sent, and asks the operator when it is nobody's. */
export class Approvals {
  readonly #store: Store
  readonly #rules: readonly ApprovalRule[]
  readonly #grants: Grants

  constructor(store: Store, rules: readonly ApprovalRule[], grants: Grants) {
    this.#store = store
    this.#rules = rules
    this.#grants = grants
  }

  /** What the lab file says about a tool or a workflow, if anything. */
  ruleFor(name: string): Verdict | undefined {
    return verdictFor(this.#rules, name)
  }

  /** As `ruleFor`, except that what is allowed to the lab's own runs asks for a remote caller. */
  ruleOnAct(name: string, sponsors: readonly Sponsor[]): Verdict | undefined {
    const rule = this.ruleFor(name)
    return rule === 'allow' && sponsors.some(({ remote }) => remote) ? 'ask' : rule
  }

  /** What the lab file says, or else the default for the tool's effect. */
  verdictOn({ name, effect, runsCode }: Tool, sponsors: readonly Sponsor[]): Verdict {
    const verdict =
      effect === 'read'
        ? (this.ruleFor(name) ?? 'allow')
        : (this.ruleOnAct(name, sponsors) ?? 'ask')
    if (!runsCode || verdict !== 'allow') return verdict
    return this.#rules.find(({ pattern }) => pattern === name)?.verdict ?? 'ask'
  }

  /**
   * The question that the operator must answer before the call may go on, if there is one. `plan`
   * is only worked out if it is needed.
   */
  async questionFor(attempt: Attempt, tool: Tool, sender: Sender, plan: () => Promise<Plan>) {
    const verdict = this.verdictOn(tool, sender.sponsors)
    if (verdict === 'deny') throw new NotSent('denied', `The lab file denies ${tool.name}.`)
    if (tool.repeats && this.ruleFor(tool.repeats) === 'deny') {
      throw new NotSent('denied', `The lab file denies ${tool.repeats}.`)
    }
    if (attempt.row) return this.#ask(attempt.row)

    const isConfined = tool.effect === 'act' && sender.sponsors.some(({ confined }) => confined)
    const isOperator = attempt.request.askedBy === 'operator'
    const isGranted = isConfined && !tool.runsCode
    if (verdict === 'allow' || isGranted || isOperator || attempt.isApproved) return undefined
    if (this.mandateFor(attempt, tool, sender, await plan())) return undefined

    sender.halted.throwIfAborted()
    return this.#ask(attempt.save({ status: 'awaiting-approval' }, (saved) => this.#ask(saved)))
  }

  /** Takes in the stored answer to that question. Throws unless it is a yes. */
  hear(attempt: Attempt, question: Question): void {
    const { answer, call } = this.#store.questions.get(question.id)
    if (call !== null) {
      // The row has followed the stage meanwhile, and holds what the operator was last shown.
      const { summary, moves } = this.#store.calls.get(call)
      attempt.note({ summary, moves })
    }
    if (answer?.kind !== 'approve') throw new NotSent('denied', describeDenial(answer))

    const asked = attempt.row?.sent ?? null
    const sent = answer.input ?? asked
    attempt.note({ authority: 'approval', sent, edited: !isDeepStrictEqual(sent, asked) })
  }

  /** On whose word the call can be sent as it is now planned. */
  mandateFor(attempt: Attempt, tool: Tool, sender: Sender, plan: Plan): Mandate | undefined {
    if (attempt.isApproved) return { authority: 'approval', grants: [] }
    if (attempt.request.askedBy === 'operator') return { authority: 'operator', grants: [] }
    if (attempt.request.isPutBack) return { authority: 'grant', grants: [] }

    const isAllowed = this.verdictOn(tool, sender.sponsors) === 'allow'
    if (isAllowed && tool.effect === 'read') return { authority: 'policy', grants: [] }

    const grants = this.#grants.covering(sender.sponsors, tool.name, plan)
    if (grants.length > 0 && !tool.runsCode) return { authority: 'grant', grants }
    return isAllowed ? { authority: 'policy', grants } : undefined
  }

  #ask(call: Call): Question {
    return this.#store.questions.ask(call, {
      key: `approval:${call.id}`,
      text: call.summary,
      body: { kind: 'approval' },
      call: call.id,
    })
  }
}

export function describeDenial(answer: Answer | null): string {
  const reason = answer?.kind === 'deny' ? answer.reason?.trim() : undefined
  return reason ? `The operator said no: ${reason}` : 'The operator said no.'
}
