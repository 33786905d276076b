import { warningOf } from '../../../common/presentation.ts'
import { rootOf } from '../../store/lineage.ts'
import type { Message } from '../../store/message-records.ts'
import type { Question, Run } from '../../store/records.ts'
import { LED_BY } from '../../store/run-policy.ts'
import type { Store } from '../../store/store.ts'

const CHANGED = 'id IN (SELECT row FROM changes WHERE seq > ? AND kind = ?) ORDER BY id'

const ENDED = `SELECT id, updatedAt FROM runs
  WHERE parent IS NULL AND ${LED_BY} != 'operator' AND status IN ('completed', 'failed')`

/** A chat that answers sooner than this, with a console open, is being read there. */
const QUICK_REPLY_MS = 60_000

/** What an absent operator should hear of, among the rows written since the lab was opened. */
export class News {
  readonly #store: Store
  readonly #isAttended: () => boolean
  /** When each run last ended. Its row may change again without its ending again. */
  readonly #ends: Map<number, number>
  #seq: number

  constructor(store: Store, isAttended: () => boolean) {
    this.#store = store
    this.#isAttended = isAttended
    this.#seq = store.seq

    const ended = store.sql<Pick<Run, 'id' | 'updatedAt'>>(ENDED).all()
    this.#ends = new Map(ended.map(({ id, updatedAt }) => [id, updatedAt]))
  }

  /** A sentence for each thing that has happened since the last call. */
  take(): string[] {
    const { messages, questions, runs, seq } = this.#store
    const after = this.#seq
    this.#seq = seq

    // An open question's row changes as the stage is moved, which is no news.
    const asked = questions.where(CHANGED, after, 'questions').filter((row) => row.seq > after)

    return [
      ...messages.where(CHANGED, after, 'messages').flatMap((row) => this.#ofMessage(row)),
      ...asked.flatMap((row) => this.#ofQuestion(row)),
      ...runs.where(CHANGED, after, 'runs').flatMap((row) => this.#ofRun(row)),
    ]
  }

  #ofMessage({ run, body }: Message): string[] {
    if (body.role !== 'notice' || !body.urgent) return []
    return [`${nameOf(this.#store.runs.get(run))}: ${body.text}`]
  }

  #ofQuestion({ run, status, text }: Question): string[] {
    if (status !== 'open') return []

    const root = rootOf(this.#store, run)
    return [`${nameOf(root)} needs you: ${text === root.title ? 'approve it or deny it.' : text}`]
  }

  #ofRun(run: Run): string[] {
    const { id, parent, policy, status, error, updatedAt } = run
    const hasEnded = status === 'completed' || status === 'failed'
    const isWork = parent === null && (policy.ledBy === 'workflow' || policy.ledBy === 'model')
    if (!hasEnded || !isWork || this.#ends.get(id) === updatedAt) return []

    this.#ends.set(id, updatedAt)
    if (status === 'failed') return [`${nameOf(run)} ${failureOf(run)}: ${error}`]
    if (run.ending === 'out-of-rounds') return [`${nameOf(run)} has run out of rounds.`]
    if (run.ending === 'warning')
      return [`${nameOf(run)} is done, with a warning: ${warningOf(run.result)}`]
    return this.#isBeingRead(run) ? [] : [`${nameOf(run)} is done.`]
  }

  #isBeingRead({ id, policy, updatedAt }: Run): boolean {
    if (!policy.attended || !this.#isAttended()) return false

    const typed = `run = ? AND body ->> 'role' = 'user' AND at > ?`
    return this.#store.messages.first(typed, id, updatedAt - QUICK_REPLY_MS) !== undefined
  }
}

function nameOf({ id, title }: Run): string {
  return `Run ${id} (${title})`
}

function failureOf({ ending }: Run): string {
  return ending === 'denied' || ending === 'refused' ? `was ${ending}` : 'has failed'
}
