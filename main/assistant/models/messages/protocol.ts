import Anthropic from '@anthropic-ai/sdk'
import type { MessageCreateParamsStreaming } from '@anthropic-ai/sdk/resources/messages'
import { clientOptions, type Endpoint } from '../endpoint.ts'
import type { Speaker } from '../protocol.ts'
import { readStream } from '../read-stream.ts'
import { addEvent, emptyDraft, finishDraft } from './draft.ts'
import { wordPrompt } from './request-messages.ts'

/** The protocol demands a limit, and thinking counts toward it. */
const REPLY_TOKENS = 16_000

/** Anthropic's Messages. */
export function messages(endpoint: Endpoint): Speaker {
  const client = new Anthropic(clientOptions(endpoint, { 'anthropic-version': '2023-06-01' }))
  const { model, temperature, reasoningEffort: effort, maxReplyTokens = REPLY_TOKENS } = endpoint

  return (prompt) => {
    const { prefix, ...conversation } = wordPrompt(prompt)
    const body: MessageCreateParamsStreaming = {
      model,
      max_tokens: maxReplyTokens,
      ...(temperature !== undefined && { temperature }),
      ...(effort && { thinking: { type: 'adaptive' }, output_config: { effort } }),
      ...conversation,
      stream: true,
    }

    return {
      body,
      async send(listener) {
        const draft = emptyDraft()
        await readStream(endpoint, listener, {
          sdk: Anthropic,
          draft,
          open: (signal) => client.messages.create(body, { signal }),
          add: (event) => addEvent(draft, event),
        })
        return finishDraft(draft, prompt.names, prefix)
      },
    }
  }
}
