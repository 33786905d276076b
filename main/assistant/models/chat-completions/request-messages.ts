import type { ChatCompletionContentPart, ChatCompletionMessageParam } from 'openai/resources'
import type { JsonObject } from '../../../../common/json.ts'
import { notice } from '../context/turns.ts'
import { dataUrl, type Exchange, type Part, type Prompt, textParts } from '../prompt.ts'

/**
 * A conversation in the form that Chat Completions takes. The images of a reply's results share a
 * message with what is said next, since many local models demand that the roles alternate.
 */
export function requestMessages(
  { instructions, passages }: Prompt,
  foreignCall?: JsonObject,
): ChatCompletionMessageParam[] {
  const messages: ChatCompletionMessageParam[] = []
  let said: readonly Part[] = []
  if (instructions) messages.push({ role: 'system', content: instructions })

  for (const passage of passages) {
    if (passage.kind === 'prompt') {
      said = [...said, ...passage.parts]
    } else {
      messages.push(...userMessages(said), ...exchangeMessages(passage, foreignCall))
      said = imagesAfter(passage)
    }
  }
  return [...messages, ...userMessages(said)]
}

/** A server for a model that can't see may take nothing but a string. */
function userMessages(parts: readonly Part[]): ChatCompletionMessageParam[] {
  if (parts.length === 0) return []

  const texts = parts.flatMap((part) => (part.kind === 'text' ? part.text : []))
  const content = texts.length === parts.length ? texts.join('\n\n') : parts.map(contentPart)
  return [{ role: 'user', content }]
}

function contentPart(part: Part): ChatCompletionContentPart {
  return part.kind === 'text'
    ? { type: 'text', text: part.text }
    : { type: 'image_url', image_url: { url: dataUrl(part) } }
}

function exchangeMessages(
  { text, extra, calls }: Exchange,
  foreignCall: JsonObject | undefined,
): ChatCompletionMessageParam[] {
  const asked = calls.map((call, position) => ({
    ...(call.extra ?? (position === 0 && foreignCall)),
    id: call.id,
    type: 'function' as const,
    function: { name: call.name, arguments: call.arguments },
  }))

  return [
    {
      ...extra,
      role: 'assistant',
      content: text || null,
      ...(asked.length > 0 && { tool_calls: asked }),
    },
    ...calls.map(({ id, result }) => ({
      role: 'tool' as const,
      tool_call_id: id,
      content: result,
    })),
  ]
}

/** A tool message can't hold an image, and nothing may come between the results. */
function imagesAfter({ calls }: Exchange): Part[] {
  const shown = calls.flatMap((call) => call.shown)
  const lead = textParts(notice('The calls above returned these images.'))
  return shown.length > 0 ? [...lead, ...shown] : []
}
