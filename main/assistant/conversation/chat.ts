import { z } from 'zod'
import { noteAskedFor } from '../../../common/text/note-request.ts'
import { CONVERSATION } from '../../tasks/declaration.ts'
import { done, next } from '../../tasks/workflow.ts'
import type { AssistedContext } from '../assisted-workflow.ts'
import { defineAssisted } from '../assisted-workflow.ts'
import { CHAT_INSTRUCTIONS } from './instructions.ts'
import { TypedMessage, titleOf } from './message-text.ts'
import { nextReply, serveRequests } from './round.ts'

/** After this many rounds on one message, a model that may be going in circles has to ask. */
const ROUNDS_UNASKED = 100

const Progress = z.object({
  /** The rounds since the operator last spoke. */
  rounds: z.int(),
  /** The model's last words, once it has answered. */
  reply: z.string().nullable(),
})

export const chat = defineAssisted({
  name: 'chat',
  description: 'A conversation with the model, which may call tools.',
  policy: { ...CONVERSATION, attended: true },
  version: 1,
  input: TypedMessage,
  state: Progress,
  title: ({ message }) => titleOf(message) || 'An image',
  opening: ({ message, frames }) => ({ text: message, frames }),
  needsModel: ({ message }) => noteAskedFor(message) === undefined,
  presentation: () => ({ shownAs: 'reply' }),
  start: () => ({ rounds: 0, reply: null }),

  async step(progress, run) {
    if (!run.conversation.hasModel) return takeNote(run)

    const hasNews = (await run.conversation.takeInbox()) > 0
    if (!hasNews && progress.reply !== null) return done({ reply: progress.reply }, progress)
    if (!hasNews && progress.rounds >= ROUNDS_UNASKED) return checkIn(run)

    const reply = await nextReply(run, CHAT_INSTRUCTIONS)
    const rounds = (hasNews ? 0 : progress.rounds) + 1
    if (reply.requests.length === 0) {
      return done({ reply: reply.text }, { rounds, reply: reply.text })
    }

    await serveRequests(run, reply)
    return next({ rounds, reply: null })
  },
})

/** All that a lab without a model can do with a message: "Remember this: ...". */
async function takeNote(run: AssistedContext) {
  const notice = await run.conversation.hear()
  if (notice?.memory?.saved.length === 0) throw new Error(notice.text)

  const reply = notice?.text ?? 'The note is saved.'
  return done({ reply }, { rounds: 0, reply })
}

async function checkIn(run: AssistedContext) {
  const text = await run.ask(
    `The model has worked for ${ROUNDS_UNASKED} rounds. What should it do?`,
  )
  run.conversation.add({ role: 'user', text, frames: [] })
  return next({ rounds: 0, reply: null })
}
