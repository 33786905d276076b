/** The effect with which a numerical workflow puts one question about a frame to a model. */

import type { z } from 'zod'
import { messageOf } from '../../../common/errors.ts'
import type { Json } from '../../../common/json.ts'
import { jsonSchemaOf, parseInput } from '../../executor/parse-input.ts'
import { historyOfMessages } from '../../store/history.ts'
import type { AssistantMessage } from '../../store/message-records.ts'
import type { AssistedStep } from '../assistant.ts'
import { askModel } from './ask-model.ts'

export type Consultation<Answer extends Json> = {
  readonly instructions: string
  readonly question: string
  /** The frame whose picture goes with the question. */
  readonly frame: number
  /** An object's schema. The model answers by calling a tool that takes it. */
  readonly answer: z.ZodType<Answer>
}

const TOOL = 'answer'

/** The model sees nothing else of the run, and is offered no tool that acts. */
export function consult<Answer extends Json>(
  step: AssistedStep,
  consultation: Consultation<Answer>,
): Promise<Answer> {
  return step.journal.write('consultation', async () => {
    const answer = await obtainAnswer(step, consultation)
    return () => answer
  })
}

async function obtainAnswer<Answer extends Json>(
  step: AssistedStep,
  consultation: Consultation<Answer>,
): Promise<Answer> {
  const first = readAnswer(await request(step, consultation), consultation.answer)
  if ('answer' in first) return first.answer

  const question = `${consultation.question}\n\nYour last reply was refused. ${first.problem}`
  const reply = await request(step, { ...consultation, question })
  const second = readAnswer(reply, consultation.answer)
  if ('answer' in second) return second.answer

  throw new Error(
    `${reply.model} twice gave no usable answer about frame ${consultation.frame}. ${second.problem}`,
  )
}

/** A caption would not do: an answer may be a place in the picture. */
function request(step: AssistedStep, consultation: Consultation<Json>) {
  const { instructions, question, frame, answer } = consultation
  const description = 'Gives your answer to the question.'

  return askModel(step, {
    purpose: 'consult',
    instructions: `${instructions}\n\nReply by calling ${TOOL}, exactly once.`,
    tools: [{ name: TOOL, description, schema: jsonSchemaOf(answer) }],
    history: historyOfMessages([{ role: 'user', text: question, frames: [frame] }]),
    needsVision: true,
  })
}

function readAnswer<Answer>(
  { requests, cutShort }: AssistantMessage,
  schema: z.ZodType<Answer>,
): { answer: Answer } | { problem: string } {
  const [call, ...others] = requests
  if (cutShort) return { problem: 'The reply was cut short by the token limit.' }
  if (call?.tool !== TOOL || others.length > 0) {
    return { problem: `The reply must be one call of ${TOOL}.` }
  }

  try {
    return { answer: parseInput(TOOL, schema, JSON.parse(call.arguments)) }
  } catch (error) {
    return { problem: messageOf(error) }
  }
}
