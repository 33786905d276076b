import OpenAI from 'openai'
import type {
  ChatCompletionChunk,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionTool,
} from 'openai/resources'
import { clientOptions, type Endpoint } from '../endpoint.ts'
import type { ToolOffer } from '../model.ts'
import type { Prompt } from '../prompt.ts'
import type { Speaker } from '../protocol.ts'
import { readStream } from '../read-stream.ts'
import { geminiSchema } from '../schemas/gemini.ts'
import type { Settings } from '../settings.ts'
import { Chunk } from './chunk.ts'
import { addChunk, emptyDraft, finishDraft } from './draft.ts'
import { requestMessages } from './request-messages.ts'

/** Chat Completions, which most servers speak. */
export function chatCompletions(endpoint: Endpoint): Speaker {
  return (prompt, settings) => {
    const body = bodyOf(prompt, endpoint, settings)
    return {
      body,
      async send(listener) {
        const draft = emptyDraft()
        await readStream(endpoint, listener, {
          sdk: OpenAI,
          draft,
          open: (signal, onBytes) =>
            new OpenAI(clientOptions(endpoint, onBytes)).chat.completions.create(body, { signal }),
          add: (chunk) => addChunk(draft, Chunk.parse(chunk)),
          isKeepAlive: isEmpty,
        })
        return finishDraft(draft, prompt.names)
      },
    }
  }
}

function bodyOf(
  prompt: Prompt,
  { model, maxReplyTokens, preset }: Endpoint,
  { temperature, effort, replyLimitField, asksUsage }: Settings,
): ChatCompletionCreateParamsStreaming {
  const isGemini = preset.name === 'gemini' || /gemini/i.test(model)
  const tools = prompt.tools.map((tool) => {
    return offer(isGemini ? { ...tool, schema: geminiSchema(tool.schema) } : tool)
  })

  return {
    model,
    temperature,
    reasoning_effort: effort,
    [replyLimitField]: maxReplyTokens,
    messages: requestMessages(prompt, preset.foreignCall),
    ...(tools.length > 0 && { tools }),
    stream: true,
    ...(asksUsage && { stream_options: { include_usage: true } }),
  }
}

function offer({ name, description, schema }: ToolOffer): ChatCompletionTool {
  return { type: 'function', function: { name, description, parameters: schema } }
}

/** Each server has a field of its own for the model's thinking, so any but the role counts. */
function isEmpty({ choices }: ChatCompletionChunk): boolean {
  const { role: _role, ...news } = choices?.[0]?.delta ?? {}
  return (
    !choices?.[0]?.finish_reason &&
    Object.values(news)
      .flat()
      .every((value) => !value)
  )
}
