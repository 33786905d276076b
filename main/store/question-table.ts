import type { Connection } from './connection.ts'
import type { Answer, Question } from './records.ts'
import { HistoryTable, type Place } from './table.ts'

/** `key` names the question within its run. */
export type NewQuestion = Pick<Question, 'key' | 'text' | 'body'> & { readonly call?: number }

export class QuestionTable extends HistoryTable<Question> {
  constructor(connection: Connection) {
    super(connection, {
      name: 'questions',
      noun: 'question',
      json: ['body', 'answer'],
      flags: ['spent'],
    })
  }

  /** Asks once: if the question is already open, or has an unspent answer, that one is returned. */
  ask(place: Place, question: NewQuestion): Question {
    const unanswered = { status: 'open', answer: null, answeredAt: null, spent: false } as const
    return (
      this.standing(place.run, question.key) ??
      this.append(place, { call: null, ...question, ...unanswered })
    )
  }

  standing(run: number, key: string): Question | undefined {
    return this.first(`run = ? AND key = ? AND status != 'withdrawn' AND NOT spent`, run, key)
  }

  open(): Question[] {
    return this.where(`status = 'open' ORDER BY id`)
  }

  answer(id: number, answer: Answer): Question {
    return this.update(id, { status: 'answered', answer, answeredAt: this.connection.clock.now() })
  }

  withdraw(id: number): void {
    this.update(id, { status: 'withdrawn', answeredAt: this.connection.clock.now() })
  }

  spend(id: number): void {
    this.update(id, { spent: true })
  }
}
