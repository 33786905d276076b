import { isDeepStrictEqual } from 'node:util'
import { valuesOnCard } from '../../../common/card-moves.ts'
import { messageOf } from '../../../common/errors.ts'
import type { Api } from '../../server/contract.ts'
import type { Answer, Question, Values } from '../../store/records.ts'
import { isBadInput } from '../exit-codes.ts'
import { tell } from '../output.ts'
import { answerLine, entry, questionLines } from '../text/history.ts'
import type { FlagAnswers } from './flag-answers.ts'
import { hasTerminal, prompt } from './prompt.ts'
import type { RunTree } from './run-tree.ts'

/** Puts a run's questions, one at a time, to the command's flags and then to its terminal. */
export class Questioner {
  readonly #api: Api
  readonly #tree: RunTree
  readonly #flags: FlagAnswers
  readonly #handled = new Map<number, 'answered' | 'left'>()
  #current: { readonly id: number; readonly withdraw: AbortController } | undefined

  constructor(api: Api, tree: RunTree, flags: FlagAnswers) {
    this.#api = api
    this.#tree = tree
    this.#flags = flags
  }

  /** There are open questions, and nobody here will answer any of them. */
  get isStuck(): boolean {
    const open = this.#tree.questions
    return open.length > 0 && open.every(({ id }) => this.#handled.get(id) === 'left')
  }

  /** Call it whenever the tree has changed. `done` is called when a question has been dealt with. */
  attend(done: (error?: unknown) => void): void {
    const open = this.#tree.questions
    if (this.#current) {
      // A console may have answered it meanwhile.
      if (!open.some(({ id }) => id === this.#current?.id)) this.close()
      return
    }

    const next = open.find(({ id }) => !this.#handled.has(id))
    if (next) this.#handle(next).then(() => done(), done)
  }

  close(): void {
    this.#current?.withdraw.abort()
  }

  async #handle(question: Question): Promise<void> {
    const withdraw = new AbortController()
    this.#current = { id: question.id, withdraw }

    const call = this.#tree.callOf(question)
    const agent = this.#tree.agentBehind(question.run)
    if (agent) tell(entry('agent', 'dim', agent))
    for (const line of questionLines(question, call)) tell(line)

    let answer = this.#flags(question, call)
    const seen = answer ? undefined : valuesOnCard(question, call)
    if (answer) tell(answerLine(answer))
    else if (hasTerminal()) answer = await prompt(question.body, withdraw.signal)

    const isAnswered = answer !== undefined && (await this.#send(question, answer, seen))
    const isOutdated = answer && seen && !isAnswered && (await this.#hasChanged(question, seen))
    if (!isOutdated) this.#handled.set(question.id, isAnswered ? 'answered' : 'left')
    this.#current = undefined
  }

  /** The stage may have been moved while the prompt waited. The question is then put again. */
  async #hasChanged({ id }: Question, seen: Values): Promise<boolean> {
    this.#tree.apply(await this.#api.overview())
    const now = this.#tree.questions.find((question) => question.id === id)
    return now !== undefined && !isDeepStrictEqual(valuesOnCard(now, this.#tree.callOf(now)), seen)
  }

  async #send(question: Question, answer: Answer, seen?: Values): Promise<boolean> {
    try {
      await this.#api.answer({ question: question.id, answer, seen })
      return true
    } catch (error) {
      if (!isBadInput(error)) throw error
      tell(messageOf(error), 'yellow')
      return false
    }
  }
}
