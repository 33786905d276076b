import { createHash } from 'node:crypto'
import type {
  Base64ImageSource,
  ContentBlockParam,
  ImageBlockParam,
  TextBlockParam,
  Tool,
  ToolUseBlockParam,
} from '@anthropic-ai/sdk/resources/messages'
import type { ToolOffer } from '../model.ts'
import { type AnsweredCall, type Exchange, type Part, type Prompt, textParts } from '../prompt.ts'

type Message = { readonly role: 'user' | 'assistant'; readonly content: ContentBlockParam[] }

const CACHED = { cache_control: { type: 'ephemeral' } } as const

/**
 * A conversation in the form that Messages takes, and a digest of it as `prefix`. A thinking block
 * is valid only after the very prefix that it was written after, so it is sent only there.
 */
export function wordPrompt({ instructions, tools: offers, passages }: Prompt) {
  const tools = offers.map(offer)
  const digest = createHash('sha256').update(JSON.stringify([instructions, tools]))
  const prefix = () => digest.copy().digest('base64url').slice(0, 22)
  const messages: Message[] = []

  function add(role: Message['role'], blocks: ContentBlockParam[]): void {
    for (const block of blocks) digest.update(role + JSON.stringify(block))

    const last = messages.at(-1)
    if (last?.role === role) last.content.push(...blocks)
    else if (blocks.length > 0) messages.push({ role, content: blocks })
  }

  for (const passage of passages) {
    if (passage.kind === 'prompt') {
      add('user', passage.parts.map(contentBlock))
    } else {
      add('assistant', replyBlocks(passage, prefix))
      add('user', passage.calls.map(resultBlock))
    }
  }

  return {
    prefix: prefix(),
    ...(instructions && { system: [{ type: 'text' as const, text: instructions, ...CACHED }] }),
    ...(tools.length > 0 && { tools }),
    messages: withBreakpoints(messages),
  }
}

/**
 * The end of this request is written to the cache, and the end of the one before is read from it:
 * unless that is marked too, the service looks only 20 blocks back.
 */
function withBreakpoints(messages: readonly Message[]): Message[] {
  const marked = messages.filter(({ role }) => role === 'user').slice(-2)

  return messages.map((message) => {
    const last = message.content.at(-1)
    if (!last || !marked.includes(message)) return message
    return { ...message, content: [...message.content.slice(0, -1), { ...last, ...CACHED }] }
  })
}

function replyBlocks({ text, extra, calls }: Exchange, prefix: () => string): ContentBlockParam[] {
  const asked = calls.map(callBlock)
  if (!extra || extra.prefix !== prefix()) return [...textParts(text).map(contentBlock), ...asked]

  const blocks = extra.blocks as unknown as readonly ContentBlockParam[]
  return blocks.flatMap((block) => (block.type === 'tool_use' ? (asked.shift() ?? []) : block))
}

function callBlock({ id, name, arguments: input }: AnsweredCall): ToolUseBlockParam {
  return { type: 'tool_use', id, name, input: JSON.parse(input) }
}

function resultBlock({ id, result, shown }: AnsweredCall): ContentBlockParam {
  const content = [...textParts(result), ...shown].map(contentBlock)
  return { type: 'tool_result', tool_use_id: id, content }
}

function contentBlock(part: Part): TextBlockParam | ImageBlockParam {
  if (part.kind === 'text') return { type: 'text', text: part.text }

  const media_type = part.mediaType as Base64ImageSource['media_type']
  return { type: 'image', source: { type: 'base64', media_type, data: part.base64 } }
}

function offer({ name, description, schema }: ToolOffer): Tool {
  return { name, description, input_schema: { ...schema, type: 'object' } }
}
