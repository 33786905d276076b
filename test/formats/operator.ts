import { setTimeout as sleep } from 'node:timers/promises'

const ENDED = ['completed', 'failed', 'cancelled']

const ANSWERS = { approval: 'approve', grant: 'approve', moved: 'restore' }

/** Stays with a run until it has ended, approving, and putting back what other runs have moved. */
export async function runToCompletion(api, id) {
  for (;;) {
    const { runs, questions } = await api.overview()
    const rootOf = (run) => {
      const { parent } = runs.find((each) => each.id === run)
      return parent === null ? run : rootOf(parent)
    }

    const run = runs.find((each) => each.id === id)
    if (ENDED.includes(run.status)) return run

    const question = questions.find((each) => rootOf(each.run) === id)
    if (question) await api.answer({ question: question.id, answer: answerTo(question) })
    else await sleep(20)
  }
}

function answerTo({ body, text }) {
  if (!ANSWERS[body.kind]) throw new Error(`The operator was not meant to be asked: ${text}`)
  return { kind: ANSWERS[body.kind] }
}
