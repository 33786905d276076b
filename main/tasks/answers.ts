import { InputError } from '../../common/errors.ts'
import { codeOf } from '../../common/text/code-call.ts'
import { settleDoubt } from '../executor/doubts.ts'
import { isRange } from '../executor/grants.ts'
import { matchesPattern } from '../executor/policy.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { Answer, GrantTerm, Question } from '../store/records.ts'
import { isRestorable } from './lease/safe-state-changes.ts'
import { presentFolder } from './moved-folder.ts'
import { shareHalt } from './run-rows.ts'
import type { Services } from './services.ts'

/** Checks the operator's answer against its question, and commits it with what follows from it. */
export async function recordAnswer(services: Services, id: number, given: Answer) {
  const { store, grants } = services
  const answer = await checkAnswer(services, openQuestion(services, id), given)

  return store.commit(() => {
    // Checking an edit reads the instrument, and Stop may have withdrawn the question meanwhile.
    const { run, call } = openQuestion(services, id)

    if (answer.kind === 'approve') grants.give(run, answer.grant ?? [])
    if (call && (answer.kind === 'happened' || answer.kind === 'fail')) {
      settleDoubt(store, call, answer.kind)
    }

    const answered = store.questions.answer(id, answer)
    shareHalt(store, run)
    return answered
  })
}

export function openQuestion({ store }: Services, id: number): Question {
  const question = store.questions.get(id)
  if (question.status === 'open') return question
  throw new InputError(`That question has already been ${question.status}.`)
}

async function checkAnswer(
  services: Services,
  question: Question,
  answer: Answer,
): Promise<Answer> {
  const { store, toolbox } = services
  const accepted = answersTo(question)
  if (!accepted.includes(answer.kind)) {
    throw new InputError(`"${answer.kind}" is no answer here. Choose from ${accepted.join(', ')}.`)
  }
  if (answer.kind === 'restore') checkRestorable(question)
  if (answer.kind !== 'approve' || (answer.input === undefined && !answer.grant)) return answer

  if (question.body.kind !== 'approval' || question.call === null) {
    throw new InputError('Only a single call can be edited, or approved with a grant.')
  }
  for (const term of answer.grant ?? []) checkTerm(toolbox, term)
  if (answer.input === undefined) return answer

  const call = store.calls.get(question.call)
  const { tool } = call
  const folder = presentFolder(store.runs.get(question.run).folder, services.lab.folder)
  const { sent } = await toolbox.plan(tool, answer.input, folder)
  if (codeOf(call)?.isSandboxed && !codeOf({ tool, sent })?.isSandboxed) {
    throw new InputError('This code was shown as sandboxed, and there is now no sandbox.')
  }
  return { ...answer, input: sent }
}

function checkRestorable({ body }: Question): void {
  const differences = body.kind === 'moved' ? body.differences : []
  if (differences.length === 0 || differences.some(isRestorable)) return

  const names = differences.map(({ parameter }) => parameter).join(' and ')
  throw new InputError(`Nothing tells what ${names} was. Set it by hand, and then answer "keep".`)
}

function answersTo({ body }: Question): readonly Answer['kind'][] {
  switch (body.kind) {
    case 'approval':
    case 'grant':
    case 'gate':
    case 'diverged':
      return ['approve', 'deny']
    case 'in-doubt':
      return body.choices
    case 'moved':
      return ['restore', 'keep']
    case 'text':
      return ['text']
  }
}

function checkTerm(toolbox: Toolbox, { tool, ranges }: GrantTerm): void {
  if (!toolbox.tools.some(({ name }) => matchesPattern(tool, name))) {
    throw new InputError(`The grant names no tool: "${tool}".`)
  }

  if (toolbox.tools.some(({ name, runsCode }) => name === tool && runsCode)) {
    throw new InputError(`No grant covers ${tool}: each piece of code is approved by itself.`)
  }

  for (const [id, allowed] of Object.entries(ranges)) {
    const isNumber = toolbox.parameter(id).driver.kind === 'number'
    if (isNumber !== isRange(allowed)) {
      throw new InputError(
        `A grant for ${id} takes ${isNumber ? '[low, high]' : 'a list of its values'}.`,
      )
    }
  }
}
