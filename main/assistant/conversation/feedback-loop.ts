import { z } from 'zod'
import type { Json } from '../../../common/json.ts'
import { jsonSchemaOf, parseInput } from '../../executor/parse-input.ts'
import { CONVERSATION } from '../../tasks/declaration.ts'
import { done, next } from '../../tasks/workflow.ts'
import type { AssistedContext } from '../assisted-workflow.ts'
import { defineAssisted } from '../assisted-workflow.ts'
import type { ToolOffer } from '../models/model.ts'
import { UNATTENDED_INSTRUCTIONS } from './instructions.ts'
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

const Loop = z.object({
  rounds: z.int(),
  /** The round after which it gives up. A message that reopens the run moves this on. */
  lastRound: z.int(),
  /** The result, once there is one. */
  ended: z.json(),
})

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
  start: ({ maxRounds }) => ({ rounds: 0, lastRound: maxRounds, ended: null }),

  async step(loop, run) {
    const hasNews = (await run.conversation.takeInbox()) > 0
    if (loop.ended !== null && !hasNews) return done(loop.ended, loop)

    const { text, summary } = await takeRound(run)
    const rounds = loop.rounds + 1
    const lastRound = loop.ended === null ? loop.lastRound : loop.rounds + run.input.maxRounds
    if (summary === undefined && rounds < lastRound) return next({ rounds, lastRound, ended: null })

    if (summary === undefined) run.runOutOfRounds()
    const outcome = summary === undefined ? 'max-rounds' : 'finished'
    const ended = { outcome, summary: summary ?? (text || 'It ran out of rounds.'), rounds }
    return done(ended, { rounds, lastRound, ended })
  },
})

/** Has a `summary` if the model has finished. */
async function takeRound(run: AssistedContext): Promise<{ text: string; summary?: string }> {
  const { conversation } = run
  const reply = await nextReply(run, UNATTENDED_INSTRUCTIONS, OWN_TOOLS)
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
