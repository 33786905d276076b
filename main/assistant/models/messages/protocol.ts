import Anthropic from '@anthropic-ai/sdk'
import type { MessageCreateParamsStreaming } from '@anthropic-ai/sdk/resources/messages'
import { clientOptions, type Endpoint } from '../endpoint.ts'
import type { Speaker } from '../protocol.ts'
import { readStream } from '../read-stream.ts'
import type { Settings } from '../settings.ts'
import { addEvent, emptyDraft, finishDraft } from './draft.ts'
import { wordPrompt } from './request-messages.ts'

/** The protocol demands a limit, and thinking counts toward it. */
const REPLY_TOKENS = 16_000

/** For a model that knows no effort: the share of the reply that it may think for. */
const THINKING_SHARES = { minimal: 0, low: 0.125, medium: 0.25, high: 0.5, xhigh: 0.65, max: 0.8 }
const LEAST_THINKING_TOKENS = 1024

const VERSION = { 'anthropic-version': '2023-06-01' }

/** Anthropic's Messages. */
export function messages(endpoint: Endpoint): Speaker {
  const { model, maxReplyTokens = REPLY_TOKENS } = endpoint

  return (prompt, settings) => {
    const { temperature } = settings
    const { prefix, ...conversation } = wordPrompt(prompt)
    const body: MessageCreateParamsStreaming = {
      model,
      max_tokens: maxReplyTokens,
      ...(temperature !== undefined && { temperature }),
      ...thinkingOf(settings, maxReplyTokens),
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
          open: (signal, onBytes) => {
            const client = new Anthropic(clientOptions(endpoint, onBytes, VERSION))
            return client.messages.create(body, { signal })
          },
          add: (event) => addEvent(draft, event),
        })
        return finishDraft(draft, prompt.names, prefix)
      },
    }
  }
}

function thinkingOf(
  { effort, thinkingOn, thinkingOff }: Settings,
  replyTokens: number,
): Pick<MessageCreateParamsStreaming, 'thinking' | 'output_config'> {
  if (!effort) return {}
  if (effort === 'none') return { thinking: { type: thinkingOff } }
  if (thinkingOn === 'adaptive') {
    const level = effort === 'minimal' ? 'low' : effort
    return { thinking: { type: thinkingOn }, output_config: { effort: level } }
  }

  const budget = Math.max(Math.floor(replyTokens * THINKING_SHARES[effort]), LEAST_THINKING_TOKENS)
  return budget < replyTokens ? { thinking: { type: thinkingOn, budget_tokens: budget } } : {}
}
