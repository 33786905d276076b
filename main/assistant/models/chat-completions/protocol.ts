import OpenAI from 'openai'
import type { ChatCompletionCreateParamsStreaming, ChatCompletionTool } from 'openai/resources'
import { clientOptions, type Endpoint } from '../endpoint.ts'
import type { ToolOffer } from '../model.ts'
import type { Prompt } from '../prompt.ts'
import type { Speaker } from '../protocol.ts'
import { readStream } from '../read-stream.ts'
import { Chunk } from './chunk.ts'
import { addChunk, emptyDraft, finishDraft } from './draft.ts'
import { requestMessages } from './request-messages.ts'

/** Chat Completions, which most servers speak. */
export function chatCompletions(endpoint: Endpoint): Speaker {
  const client = new OpenAI(clientOptions(endpoint))

  return (prompt) => {
    const body = bodyOf(prompt, endpoint)
    return {
      body,
      async send(listener) {
        const draft = emptyDraft()
        await readStream(endpoint, listener, {
          sdk: OpenAI,
          draft,
          open: (signal) => client.chat.completions.create(body, { signal }),
          add: (chunk) => addChunk(draft, Chunk.parse(chunk)),
        })
        return finishDraft(draft, prompt.names)
      },
    }
  }
}

function bodyOf(prompt: Prompt, endpoint: Endpoint): ChatCompletionCreateParamsStreaming {
  const { model, temperature, reasoningEffort, maxReplyTokens, preset } = endpoint

  return {
    model,
    temperature,
    reasoning_effort: reasoningEffort,
    [preset.replyLimitField ?? 'max_tokens']: maxReplyTokens,
    messages: requestMessages(prompt, preset.foreignCall),
    ...(prompt.tools.length > 0 && { tools: prompt.tools.map(offer) }),
    stream: true,
    stream_options: { include_usage: true },
  }
}

function offer({ name, description, schema }: ToolOffer): ChatCompletionTool {
  return { type: 'function', function: { name, description, parameters: schema } }
}
