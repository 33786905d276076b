import type { Answer, Call, DoubtChoice, Question } from '../../store/records.ts'
import { tell } from '../output.ts'

export interface AnswerFlags {
  readonly approve?: 'ask' | 'all' | 'none'
  readonly inDoubt?: 'ask' | DoubtChoice
  readonly moved?: 'ask' | 'restore' | 'keep'
  readonly answer?: string
}

/** How things stood as a command began: the time, the feed's place, and the calls in question. */
export type Beginning = {
  readonly at: number
  readonly seq: number
  readonly calls: readonly Call[]
}

export type FlagAnswers = (question: Question, call: Call | undefined) => Answer | undefined

/** The answers that a command's flags give. Ask it once about each question. */
export function flagAnswers(flags: AnswerFlags, began: Beginning): FlagAnswers {
  const { approve = 'ask', inDoubt = 'ask', moved = 'ask' } = flags
  const texts = flags.answer === undefined ? [] : [flags.answer]

  return ({ body }, call) => {
    switch (body.kind) {
      case 'approval':
      case 'grant':
      case 'gate':
        if (approve === 'ask') return undefined
        return approve === 'all' ? { kind: 'approve' } : { kind: 'deny' }
      case 'in-doubt':
        return inDoubt === 'ask' ? undefined : settleDoubt(inDoubt, body.choices, call, began)
      case 'moved':
        return moved === 'ask' ? undefined : { kind: moved }
      case 'text': {
        const text = texts.pop()
        return text === undefined ? undefined : { kind: 'text', text }
      }
      case 'diverged':
        return undefined
    }
  }
}

/** The flag speaks of a call that the operator knew about, so `retry` can never loop. */
function settleDoubt(
  choice: DoubtChoice,
  offered: readonly DoubtChoice[],
  call: Call | undefined,
  began: Beginning,
): Answer | undefined {
  if (!call || !wasSentBefore(call, began)) {
    tell(`--in-doubt ${choice} doesn't cover a call that was sent after this command began.`)
    return undefined
  }

  if (!offered.includes(choice)) {
    const why = choice === 'happened' ? 'the run needs its result, which was lost' : 'not offered'
    tell(`--in-doubt ${choice} can't settle this call: ${why}.`)
    return undefined
  }

  return { kind: choice }
}

/** The clock may have been set since, so the time is asked only where the rows can't tell. */
function wasSentBefore(call: Call, began: Beginning): boolean {
  const then = began.calls.find(({ id }) => id === call.id)
  if (then) return then.startedAt !== null
  return call.seq <= began.seq && (call.startedAt ?? call.at) < began.at
}
