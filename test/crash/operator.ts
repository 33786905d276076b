/** A client at the console: starts or resumes the run, answers truthfully, and remembers it all. */
import { NO_ROWS } from '../../main/store/feed.ts'
import { breach } from './breach.ts'
import { JOBS, UNWANTED } from './jobs.ts'
import { entriesOf, hasHappened } from './ledger.ts'

const HALTED = ['interrupted', 'stopped']
const ENDED = ['completed', 'failed', 'cancelled']

export class Operator {
  /** The latest version of each row that any engine has shown, by table and id. */
  readonly seen = Object.fromEntries(Object.keys(NO_ROWS).map((table) => [table, new Map()]))

  /** Each answer, noted before it is given. `before` is the length of the ledger then. */
  readonly decisions = []

  /** When it asked for the run to be resumed. */
  readonly resumes = []

  #seq = 0
  #mayHaveFailed = false
  readonly #workflow
  readonly #ledger
  readonly #random

  constructor(workflow, ledger, random) {
    this.#workflow = workflow
    this.#ledger = ledger
    this.#random = random
  }

  /** A fault has struck that may make the run fail, once. A kill is no reason to. */
  expectSetback() {
    this.#mayHaveFailed = true
  }

  /** Resolves to true when the run has ended. It leaves, and may reject, when a fault strikes. */
  async attend(api, life): Promise<boolean> {
    const { struck: signal } = life
    const answered = new Set()
    const answerAll = async (questions) => {
      for (const question of questions) {
        if (question.status !== 'open' || answered.has(question.id)) continue
        answered.add(question.id)
        await this.#answer(api, life, question)
      }
    }

    const following = { after: this.#seq, console: false, attends: true }
    const events = await api.events(following, { signal })
    await this.#takeUp(api, life, answerAll)

    for await (const event of events) {
      if (event.kind !== 'changes') continue

      this.#note(event)
      this.#seq = event.seq
      if (ENDED.includes(this.#status)) await this.#takeUp(api, life, answerAll)
      signal.throwIfAborted()

      if (ENDED.includes(this.#status)) return true
      await answerAll(event.questions)
    }
    return false
  }

  get #status() {
    return this.seen.runs.get(1)?.status
  }

  async #takeUp(api, life, answerAll) {
    const { questions } = this.#note(await api.overview())
    const status = this.#status
    life.struck.throwIfAborted()
    life.phase = status ? 'resuming' : 'running'

    const { workflow = this.#workflow, input } = JOBS[this.#workflow]
    if (!status) return api.start({ workflow, input })
    if (status === 'waiting' && questions.length === 0) {
      throw breach('result', 'The run is shown as waiting, but there is no question to answer.')
    }

    // A doubt can be settled before the run is resumed, or after.
    if (this.#random.between(0, 1) < 0.5) await answerAll(questions)
    if (HALTED.includes(status) || (status === 'failed' && this.#mayHaveFailed)) {
      await this.#resume(api, life)
    }
    await answerAll(questions)
  }

  async #resume(api, life) {
    life.struck.throwIfAborted()
    const hasFailed = this.#status === 'failed'
    this.resumes.push(Date.now())

    this.seen.runs.set(1, await api.resume({ run: 1 }))
    if (hasFailed) this.#mayHaveFailed = false
  }

  async #answer(api, life, question) {
    await life.reach('question')
    life.struck.throwIfAborted()

    const call = this.seen.calls.get(question.call)
    const kind = this.#choose(question, call)
    const decision = { question, call, kind, before: this.#ledger.length, wasHeard: false }
    this.decisions.push(decision)

    try {
      await api.answer({ question: question.id, answer: { kind } })
      decision.wasHeard = true
    } catch (error) {
      // A question about a move by hand is put afresh if the stage has moved again.
      if (question.body.kind !== 'moved' || !error.message.includes('withdrawn')) throw error
    }
  }

  #choose({ body, text }, call) {
    switch (body.kind) {
      case 'approval':
        return Object.values(call.sent).includes(UNWANTED) ? 'deny' : 'approve'
      case 'grant':
        return JSON.stringify(body.terms).includes(`,${UNWANTED}]`) ? 'deny' : 'approve'
      case 'gate':
        return 'approve'
      case 'moved':
        return 'restore'
      case 'in-doubt': {
        const happened = hasHappened(call, entriesOf(call, this.#ledger))
        return happened && body.choices.includes('happened') ? 'happened' : 'retry'
      }
      default:
        throw breach('result', `A resumed run had no cause to ask: ${text}`)
    }
  }

  #note(changes) {
    for (const [table, rows] of Object.entries(this.seen)) {
      for (const row of changes[table]) rows.set(row.id, row)
    }
    return changes
  }
}
