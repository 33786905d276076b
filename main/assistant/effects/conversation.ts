import { jsonSchemaOf } from '../../executor/parse-input.ts'
import { whyNotGiven } from '../../executor/policy.ts'
import type { Tool } from '../../executor/tool.ts'
import { historyOf, historyOfMessages } from '../../store/history.ts'
import type {
  AssistantMessage,
  Briefing,
  InboxItem,
  MessageBody,
  NoticeMessage,
} from '../../store/message-records.ts'
import type { Values } from '../../store/records.ts'
import type { ActiveRun } from '../../tasks/active-run.ts'
import { isOfferedAsTool } from '../../tasks/declaration.ts'
import type { Journal } from '../../tasks/journal.ts'
import { describeChanges } from '../../tasks/lease/readbacks.ts'
import type { Services } from '../../tasks/services.ts'
import { askAboutSafeState } from '../../tasks/take-instruments.ts'
import { type AssistedStep, choiceOf } from '../assistant.ts'
import type { Fitting } from '../models/context/room.ts'
import { planSummary, SUMMARY_INSTRUCTIONS } from '../models/context/summary.ts'
import type { ToolOffer } from '../models/model.ts'
import { askModel } from './ask-model.ts'
import { labBriefing } from './briefing.ts'
import { hearOperator } from './listener.ts'
import { skillTopics } from './skill-topics.ts'

/** By the toolbox's list, which is replaced when an instrument comes online. */
const offersByTools = new WeakMap<readonly Tool[], readonly ToolOffer[]>()

/** The effects with which a step talks to a model. */
export class Conversation {
  readonly #run: ActiveRun
  readonly #journal: Journal
  readonly #step: AssistedStep

  constructor(step: AssistedStep) {
    this.#run = step.run
    this.#journal = step.journal
    this.#step = step
  }

  /** The lab's tools and numerical workflows, but for those denied or not given to the run. */
  get labTools(): readonly ToolOffer[] {
    const { services } = this.#run
    const offers = offersByTools.get(services.toolbox.tools) ?? offersOf(services)
    offersByTools.set(services.toolbox.tools, offers)
    return offers.filter(({ name }) => !whyNotGiven(this.#run.allowances, name))
  }

  /** Whether this name in `labTools` is a workflow, to be run as a child. */
  isWorkflow(name: string): boolean {
    return numericalWorkflows(this.#run.services).some((workflow) => workflow.name === name)
  }

  /** Moves what the operator has typed since the last round into the history, and counts it. */
  takeInbox(): Promise<number> {
    if (this.#mail.length === 0) return this.#journal.remember('inbox', async () => 0)
    return this.#journal.write('inbox', async () => () => this.#deliverMail())
  }

  /**
   * Asks the model for its next message, first telling it of anything moved behind its back. It is
   * briefed on the readbacks, limits and skills, and on any further `topics`.
   */
  async reply(
    instructions: string,
    tools: readonly ToolOffer[],
    topics: Briefing = {},
  ): Promise<AssistantMessage> {
    const run = this.#run
    const { store } = run.services

    const id = await this.#journal.write('reply', async () => {
      run.halted.throwIfAborted()
      await askAboutSafeState(run)
      await hearOperator(this.#step)
      const request = { instructions, tools, history: historyOf(store, run.id), briefing: topics }
      await this.#summarise(request)

      // After the summary, which may take a minute, so that the readbacks are fresh.
      const briefing = { ...topics, ...(await labBriefing(run, await this.#tellOfChanges())) }

      // A re-entered step has had its inbox, but the operator may have written since Stop.
      if (this.#mail.length > 0) {
        store.commit(() => this.#deliverMail())
        await hearOperator(this.#step)
      }

      const skills = await skillTopics(this.#step, tools)
      const asking = { ...request, briefing: { ...skills, ...briefing }, purpose: 'reply' } as const
      const message = await askModel(this.#step, asking)
      return () => this.#append(message)
    })

    const { body } = this.#run.services.store.messages.get(id)
    if (body.role !== 'assistant') throw new Error(`Message ${id} is not the model's reply.`)
    return body
  }

  get hasModel(): boolean {
    return this.#step.assistant.model !== undefined
  }

  /** Has memory attend to the operator's message, as `reply` does first, and tells what it did. */
  hear(): Promise<NoticeMessage | null> {
    return this.#journal.remember('hearing', async () => {
      return (await hearOperator(this.#step)) ?? null
    })
  }

  /** Adds a message to the history when the step ends. */
  add(body: MessageBody): void {
    this.#step.atCheckpoint.push(() => this.#append(body))
  }

  get #mail(): InboxItem[] {
    return this.#run.services.store.inbox.where(
      'run = ? AND delivered = 0 ORDER BY id',
      this.#run.id,
    )
  }

  #deliverMail(): number {
    const mail = this.#mail
    for (const { id, text, frames } of mail) {
      this.#append({ role: 'user', text, frames })
      this.#run.services.store.inbox.update(id, { delivered: true })
    }
    return mail.length
  }

  /** Returns the writable parameters as it found them. */
  async #tellOfChanges(): Promise<Values> {
    const { lease } = this.#run
    const changed = await lease.look()
    const text = describeChanges(changed)
    lease.confirm()

    if (text) {
      this.#run.services.store.commit(() => {
        this.#append({ role: 'notice', text })
        lease.accept(changed)
      })
    }
    return changed.present
  }

  /** Committed at once, so that a re-entered step finds the summary and doesn't pay for it again. */
  async #summarise(request: Fitting): Promise<void> {
    const { assistant } = this.#step
    const model = assistant.chooseModel(choiceOf(assistant, this.#run))
    const { emit } = this.#run.services
    const plan = model && planSummary(request, model.limits)
    if (!plan) return

    emit({ kind: 'delay', run: this.#run.id, text: 'Summarising the earlier messages.' })
    const { text } = await askModel(this.#step, {
      purpose: 'summary',
      instructions: SUMMARY_INSTRUCTIONS,
      history: historyOfMessages(plan.transcript),
      tools: [],
    })
    this.#append(plan.messageOf(text))
  }

  #append(body: MessageBody): number {
    return this.#run.services.store.messages.append(this.#journal.place, { body }).id
  }
}

function numericalWorkflows({ workflows }: Services) {
  return workflows.filter(isOfferedAsTool)
}

function offersOf(services: Services): ToolOffer[] {
  const { toolbox, approvals } = services
  const tools = toolbox.tools.filter((tool) => !tool.operatorOnly)

  return [...tools, ...numericalWorkflows(services)]
    .filter(({ name }) => approvals.ruleFor(name) !== 'deny')
    .map(({ name, description, input }) => ({
      name,
      description,
      schema: jsonSchemaOf(input),
      origin: toolbox.isInstrumentTool(name) ? 'instrument' : 'general',
    }))
}
