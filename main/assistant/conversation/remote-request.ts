import { z } from 'zod'
import { CONVERSATION } from '../../tasks/declaration.ts'
import { done, next } from '../../tasks/workflow.ts'
import { defineAssisted } from '../assisted-workflow.ts'
import { REMOTE_INSTRUCTIONS } from './instructions.ts'
import { Attachments, MessageText, titleOf } from './message-text.ts'
import { serveRequests } from './round.ts'

const MOST_ROUNDS = 50

export const remoteRequest = defineAssisted({
  name: 'remote-request',
  description: "The lab's answer to one message of a remote caller.",
  policy: { ...CONVERSATION, remote: true },
  version: 1,
  input: z.strictObject({
    caller: z.string(),
    message: MessageText,
    frames: Attachments,
    /** Patterns for the tools and workflows that the model may use. */
    tools: z.array(z.string()),
  }),
  state: z.object({ rounds: z.int() }),
  title: ({ caller, message }) => `${caller} (remote caller): ${titleOf(message) || 'An image'}`,
  opening: ({ caller, message, frames }) => ({ text: message, frames, caller }),
  allowance: ({ tools }) => ({ tools }),
  start: () => ({ rounds: 0 }),

  async step({ rounds }, run) {
    if (rounds === MOST_ROUNDS) throw new Error(`The model had no answer after ${rounds} rounds.`)

    const reply = await run.conversation.reply(REMOTE_INSTRUCTIONS, run.conversation.labTools)

    // The last checkpoint is where the caller's next message goes on from.
    if (reply.requests.length === 0) return done({ reply: reply.text }, { rounds: rounds + 1 })

    await serveRequests(run, reply)
    return next({ rounds: rounds + 1 })
  },
})
