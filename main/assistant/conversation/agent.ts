import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import type { Json } from '../../../common/json.ts'
import { JsonSchema } from '../../../common/json-schema.ts'
import type { AssistantMessage } from '../../store/message-records.ts'
import { CONVERSATION } from '../../tasks/declaration.ts'
import { done, next, type StepResult } from '../../tasks/workflow.ts'
import type { AssistedContext } from '../assisted-workflow.ts'
import { defineAssisted } from '../assisted-workflow.ts'
import { AGENT_INSTRUCTIONS } from './instructions.ts'
import { MessageText, titleOf } from './message-text.ts'
import { nextReply, serveRequests } from './round.ts'
import { outputInstructions, readOutput } from './structured-output.ts'

/** How often an answer that can't be used goes back to the model. */
const MOST_CORRECTIONS = 2

const AgentInput = z.strictObject({
  prompt: MessageText.refine((prompt) => prompt.trim() !== '', 'is empty'),
  name: z.string().trim().min(1).max(80).default('agent').describe('What the console calls it'),
  role: z
    .string()
    .max(20_000)
    .meta(form({ multiline: true }))
    .optional()
    .describe('Who it is and how it works'),
  model: z.string().optional().describe("One of the lab's models. By default, each in turn"),
  temperature: z.number().min(0).optional(),
  tools: z
    .array(z.string())
    .optional()
    .describe('Names or patterns, such as scope.*. Default: all'),
  skills: z.array(z.string()).optional().describe('Default: all'),
  output: JsonSchema.optional().describe('A JSON Schema for its answer'),
  maxRounds: z.int().positive().default(30).describe('The most replies that the model may make'),
})

type AgentInput = z.infer<typeof AgentInput>

const Progress = z.object({
  rounds: z.int(),
  /** What was wrong with each answer so far. */
  problems: z.array(z.string()),
  /** The result, once there is one. */
  ended: z.custom<Json>(),
})

type Progress = z.infer<typeof Progress>

const FRESH: Progress = { rounds: 0, problems: [], ended: null }

export const agent = defineAssisted({
  name: 'agent',
  description: 'One task for an agent, with a fresh context, a role, and some of the tools.',
  policy: CONVERSATION,
  version: 1,
  input: AgentInput,
  state: Progress,
  title: ({ name, prompt }) => titleOf(`${name}: ${prompt}`),
  opening: ({ prompt }) => ({ text: prompt, frames: [] }),
  allowance: ({ tools, skills }) => ({ tools, skills }),
  model: ({ model, temperature }) => ({ model, temperature }),
  presentation: ({ name }) => ({ shownAs: 'reply', agent: name }),
  start: () => FRESH,

  async step(before, run) {
    const progress = (await run.conversation.takeInbox()) > 0 ? FRESH : before
    if (progress.ended !== null) return done(progress.ended, progress)
    checkBounds(progress, run.input)

    const reply = await nextReply(run, instructionsFor(run.input))
    const after = { ...progress, rounds: progress.rounds + 1 }
    if (reply.requests.length === 0) return conclude(run, after, reply)

    await serveRequests(run, reply)
    return next(after)
  },
})

function checkBounds({ rounds, problems }: Progress, { name, maxRounds }: AgentInput): void {
  if (problems.length > MOST_CORRECTIONS) {
    throw new Error(
      `${name} gave no usable answer in ${problems.length} tries: ${problems.at(-1)}.`,
    )
  }
  if (rounds >= maxRounds) throw new Error(`${name} had not finished after ${maxRounds} rounds.`)
}

function instructionsFor({ role, output }: AgentInput): string {
  const parts = [
    AGENT_INSTRUCTIONS,
    role && `Your role: ${role}`,
    output && outputInstructions(output),
  ]
  return parts.filter(Boolean).join('\n\n')
}

/** Ends the run with this reply, or sends it back. */
function conclude(
  run: AssistedContext<AgentInput>,
  progress: Progress,
  reply: AssistantMessage,
): StepResult<Progress> {
  const { output: schema } = run.input
  const read = schema && readOutput(reply.text, schema)

  if (read && 'problem' in read) {
    const text = `That answer was refused: ${read.problem}. Reply with JSON that fits the schema.`
    run.conversation.add({ role: 'notice', text })
    return next({ ...progress, problems: [...progress.problems, read.problem] })
  }

  const ended = { reply: reply.text, ...read }
  return done(ended, { ...progress, ended })
}
