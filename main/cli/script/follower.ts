import { EventEmitter, once } from 'node:events'
import type { Api } from '../../server/contract.ts'
import type { Answer, Question, Run, RunStatus } from '../../store/records.ts'
import type { Changes } from '../../store/rows.ts'
import { HookFeed } from './hooks.ts'

export interface RunOptions {
  /** `all` answers yes to approvals, and to nothing else. Limits and `deny` rules still hold. */
  readonly approve?: 'all'
  /** Answers any other question. One that it leaves unanswered goes to the console, if any. */
  answer?(question: Question): Answer | undefined | Promise<Answer | undefined>
}

/** How far the feed has come, and where it last told of a run or a question. */
type Heard = { readonly seq: number; readonly newsAt: number }

const LIVE: readonly RunStatus[] = ['queued', 'running', 'waiting', 'paused']

/** Follows the change feed for a script: it calls the hooks, and sees runs to their end. */
export class Follower {
  readonly hooks: HookFeed
  readonly #api: Api
  readonly #feed = new EventEmitter<{ news: [] }>().setMaxListeners(0)
  readonly #closed = new AbortController()
  #heard: Heard
  #lost: unknown

  constructor(api: Api, { runs, seq }: Changes) {
    this.hooks = new HookFeed(runs)
    this.#api = api
    this.#heard = { seq, newsAt: seq }
    this.#follow(seq).catch((error: unknown) => {
      this.#lost = error
      this.#feed.emit('news')
    })
  }

  close(): void {
    this.#closed.abort()
  }

  /** Throws once the lab has closed, or has gone on to an experiment that isn't the script's. */
  checkOpen(): void {
    if (this.#lost) throw this.#lost
  }

  async #follow(after: number): Promise<never> {
    const { signal } = this.#closed
    for await (const event of await this.#api.events({ after }, { signal })) {
      if (event.kind !== 'changes') continue
      this.hooks.apply(event)

      const hasNews = event.runs.length + event.questions.length > 0
      this.#heard = { seq: event.seq, newsAt: hasNews ? event.seq : this.#heard.newsAt }
      this.#feed.emit('news')
    }
    throw new Error('The lab was closed.')
  }

  /** Ends only once the feed has told of the end, so that the hooks have heard it all by then. */
  see(run: Run, options: RunOptions): Promise<Run> {
    const left = new AbortController()
    if (options.approve || options.answer) void this.#attend(left.signal).catch(() => undefined)
    return this.#stayWith(run, options).finally(() => left.abort())
  }

  /** While it may answer a question, the script counts as somebody who is there. */
  async #attend(signal: AbortSignal): Promise<void> {
    const input = { after: Number.MAX_SAFE_INTEGER, attends: true }
    const events = await this.#api.events(input, { signal })
    while (!(await events.next()).done);
  }

  async #stayWith({ id }: Run, options: RunOptions): Promise<Run> {
    const api = this.#api
    const asked = new Set<number>()

    for (;;) {
      const { runs, questions, seq } = await api.overview()
      const { run, open } = stateOf(id, runs, questions)
      await this.#heardOf((heard) => heard.seq >= seq)
      if (!LIVE.includes(run.status)) return run

      const fresh = open.filter((question) => !asked.has(question.id))
      for (const question of fresh) {
        asked.add(question.id)
        const answer = await answerTo(question, options)
        if (answer) await api.answer({ question: question.id, answer })
      }
      if (fresh.length > 0) continue

      const needsOperator = run.status === 'waiting' || run.status === 'paused'
      if (needsOperator && (await api.consoles()) === 0) return run
      await this.#heardOf((heard) => heard.newsAt > seq)
    }
  }

  async #heardOf(isEnough: (heard: Heard) => boolean): Promise<void> {
    while (!isEnough(this.#heard)) {
      if (this.#lost) throw this.#lost
      await once(this.#feed, 'news')
    }
  }
}

function stateOf(id: number, runs: readonly Run[], questions: readonly Question[]) {
  const tree = new Set([id])
  for (const run of runs) if (run.parent !== null && tree.has(run.parent)) tree.add(run.id)

  const run = runs.find((each) => each.id === id)
  if (!run) throw new Error(`There is no run ${id}.`)
  return { run, open: questions.filter((question) => tree.has(question.run)) }
}

function answerTo(question: Question, { approve, answer }: RunOptions) {
  const isApproval = ['approval', 'grant', 'gate'].includes(question.body.kind)
  return isApproval && approve === 'all' ? ({ kind: 'approve' } as const) : answer?.(question)
}
