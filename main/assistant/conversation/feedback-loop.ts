import { z } from 'zod'
import type { Json } from '../../../common/json.ts'
import { jsonSchemaOf, parseInput } from '../../executor/parse-input.ts'
import { CONVERSATION } from '../../tasks/declaration.ts'
import { done, next } from '../../tasks/workflow.ts'
import type { AssistedContext } from '../assisted-workflow.ts'
import { defineAssisted } from '../assisted-workflow.ts'
import type { ToolOffer } from '../models/model.ts'
import { FOLLOW_UP_INSTRUCTIONS, UNATTENDED_INSTRUCTIONS } from './instructions.ts'
import { Attachments, MessageText, titleOf } from './message-text.ts'
import type { Served } from './other-tools.ts'
import { nextReply, serveRequests } from './round.ts'

const REMINDER =
  'That reply called no tool. Call one to go on, finish if you are done, or ask_operator for help.'

const Finish = z.strictObject({ summary: z.string().describe('What was done and found') })
const AskOperator = z.strictObject({ question: z.string().min(1) })

const OWN_TOOLS: readonly ToolOffer[] = [
  {
    name: 'finish',
    description: 'Ends the run, when its goal is met or cannot be met.',
    schema: jsonSchemaOf(Finish),
  },
  {
    name: 'ask_operator',
    description: 'Asks the operator a question, and waits for the answer.',
    schema: jsonSchemaOf(AskOperator),
  },
]

const Ending = z.object({
  outcome: z.enum(['finished', 'max-rounds']),
  summary: z.string(),
  rounds: z.int(),
})

const Loop = z.object({
  rounds: z.int(),
  /** The round after which it gives up. A message that reopens the run moves this on. */
  lastRound: z.int(),
  /** The result, once there is one. */
  ended: Ending.nullable(),
  /** The summary with which it had finished, while it deals with a later message. */
  standing: z.string().nullable().default(null),
})

type Loop = z.infer<typeof Loop>

export const feedbackLoop = defineAssisted({
  name: 'feedback-loop',
  description: 'Has the model work toward a goal unattended, until it says that it has finished.',
  policy: CONVERSATION,
  version: 1,
  input: z.strictObject({
    goal: MessageText.refine((goal) => goal.trim() !== '', 'is empty'),
    maxRounds: z.int().positive().default(30).describe('The most replies that the model may make'),
    frames: Attachments,
  }),
  state: Loop,
  title: ({ goal }) => titleOf(goal),
  opening: ({ goal, frames }) => ({ text: goal, frames }),
  start: ({ maxRounds }) => ({ rounds: 0, lastRound: maxRounds, ended: null, standing: null }),

  async step(before, run) {
    await keepSummary(run, before)
    const hasNews = (await run.conversation.takeInbox()) > 0
    if (before.ended && !hasNews) return end(run, before, before.ended)

    const loop = { ...reopened(before, run.input.maxRounds), rounds: before.rounds + 1 }
    const { rounds, lastRound, standing } = loop
    const { text, summary } = await takeRound(run, standing)
    if (summary !== undefined) return end(run, loop, { outcome: 'finished', summary, rounds })
    if (rounds < lastRound) return next(loop)

    const lastWords = text || standing || 'It ran out of rounds.'
    return end(run, loop, { outcome: 'max-rounds', summary: lastWords, rounds })
  },
})

/** The run's next result will replace this one, so the history keeps it. */
async function keepSummary(run: AssistedContext, { ended, standing }: Loop): Promise<void> {
  if (!ended || ended.summary === standing) return
  await run.log({ role: 'notice', text: ended.summary, forOperator: true, isConclusion: true })
}

function reopened(loop: Loop, maxRounds: number): Loop {
  const { rounds, ended } = loop
  if (!ended) return loop

  const standing = ended.outcome === 'finished' ? ended.summary : null
  return { rounds, lastRound: rounds + maxRounds, ended: null, standing }
}

function end(run: AssistedContext, loop: Loop, ended: z.infer<typeof Ending>) {
  if (ended.outcome === 'max-rounds') run.runOutOfRounds()
  return done(ended, { ...loop, ended })
}

/** Has a `summary` if the model has finished, or has answered in words about finished work. */
async function takeRound(
  run: AssistedContext,
  standing: string | null,
): Promise<{ text: string; summary?: string }> {
  const { conversation } = run
  const instructions = standing === null ? UNATTENDED_INSTRUCTIONS : FOLLOW_UP_INSTRUCTIONS
  const reply = await nextReply(run, instructions, OWN_TOOLS)
  if (standing !== null && reply.requests.length === 0) {
    return { text: reply.text, summary: standing }
  }

  let summary: string | undefined

  async function finish(input: Json): Promise<Served> {
    summary = parseInput('finish', Finish, input).summary
    return { text: 'succeeded: The run has ended.', goesOn: false }
  }

  async function askOperator(input: Json): Promise<Served> {
    const answer = await run.ask(parseInput('ask_operator', AskOperator, input).question)
    // Calls after this one were chosen before the answer was known.
    return { text: `succeeded: The operator answers: ${answer}`, goesOn: false }
  }

  if (reply.requests.length === 0) conversation.add({ role: 'notice', text: REMINDER })
  await serveRequests(run, reply, new Map(Object.entries({ finish, ask_operator: askOperator })))
  return { text: reply.text, summary }
}
