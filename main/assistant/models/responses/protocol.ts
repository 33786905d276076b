import OpenAI from 'openai'
import type {
  FunctionTool,
  ResponseCreateParamsStreaming,
} from 'openai/resources/responses/responses'
import { clientOptions, type Endpoint } from '../endpoint.ts'
import type { ToolOffer } from '../model.ts'
import type { Prompt } from '../prompt.ts'
import type { Speaker } from '../protocol.ts'
import { readStream } from '../read-stream.ts'
import type { Settings } from '../settings.ts'
import { addEvent, emptyDraft, finishDraft } from './draft.ts'
import { requestItems } from './request-items.ts'

/** OpenAI's Responses, with nothing stored at the service: its reasoning travels encrypted. */
export function responses(endpoint: Endpoint): Speaker {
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
            new OpenAI(clientOptions(endpoint, onBytes)).responses.create(body, { signal }),
          add: (event) => addEvent(draft, event),
          isKeepAlive: ({ type }) =>
            !type?.startsWith('response.') || type === 'response.in_progress',
        })
        return finishDraft(draft, prompt.names)
      },
    }
  }
}

function bodyOf(
  prompt: Prompt,
  { model, maxReplyTokens }: Endpoint,
  { temperature, effort, asksEncryptedReasoning }: Settings,
): ResponseCreateParamsStreaming {
  return {
    model,
    temperature,
    max_output_tokens: maxReplyTokens,
    ...(effort && { reasoning: { effort } }),
    instructions: prompt.instructions,
    input: requestItems(prompt),
    ...(prompt.tools.length > 0 && { tools: prompt.tools.map(offer) }),
    store: false,
    ...(asksEncryptedReasoning && { include: ['reasoning.encrypted_content'] }),
    stream: true,
  }
}

/** Strict mode, the default here, would make the model fill in every optional target. */
function offer({ name, description, schema }: ToolOffer): FunctionTool {
  return { type: 'function', name, description, parameters: schema, strict: false }
}
