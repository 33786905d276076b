import type {
  ContentBlock,
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawMessageStreamEvent,
} from '@anthropic-ai/sdk/resources/messages'
import type { JsonObject } from '../../../../common/json.ts'
import type { Usage } from '../../../store/model-records.ts'
import { requestsOf } from '../call-requests.ts'
import { ModelFailure } from '../model-failure.ts'
import type { Reply } from '../protocol.ts'
import type { Aliases } from '../tool-names.ts'

const COMPLETE = ['end_turn', 'tool_use', 'stop_sequence']
const CUT_SHORT = ['max_tokens', 'model_context_window_exceeded']

/** `json` is a call's arguments as they came. The SDK's own helper would repair a cut one. */
type Block = ContentBlock & { json?: string }

/** A reply while it streams. */
export type Draft = { text: string; readonly blocks: Block[]; usage: Usage; finish?: string }

export function emptyDraft(): Draft {
  return { text: '', blocks: [], usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } }
}

export function addEvent(draft: Draft, event: RawMessageStreamEvent): void {
  switch (event.type) {
    case 'message_start':
      count(draft, event.message.usage)
      break
    case 'content_block_start':
      draft.blocks.push({ ...event.content_block })
      break
    case 'content_block_delta':
      extend(draft.blocks[event.index] ?? draft.blocks.at(-1), event.delta)
      break
    case 'message_delta':
      count(draft, event.usage)
      draft.finish = event.delta.stop_reason ?? draft.finish
  }
  draft.text = draft.blocks.map((block) => (block.type === 'text' ? block.text : '')).join('')
}

/** Throws unless the service said that it had finished. `prefix` is the request's digest. */
export function finishDraft(draft: Draft, names: Aliases, prefix: string): Reply {
  const { text, blocks, finish, usage } = draft
  if (!finish) throw new ModelFailure('The reply ended unfinished.', { transient: true })

  const cutShort = CUT_SHORT.includes(finish)
  if (!cutShort && !COMPLETE.includes(finish)) {
    const transient = finish !== 'refusal'
    throw new ModelFailure(`The server broke off the reply (${finish}).`, { transient })
  }

  const asked = blocks
    .filter((block) => block.type === 'tool_use')
    .map(({ id, name, json, input }) => ({ id, name, input: json || (input as JsonObject) }))
  const hasThought = blocks.some(({ type }) => type.endsWith('thinking'))

  return {
    text,
    requests: requestsOf(asked, names),
    usage,
    ...(cutShort && { cutShort }),
    ...(hasThought && !cutShort && { extra: { prefix, blocks: blocks.flatMap(toKeep) } }),
  }
}

function extend(block: Block | undefined, delta: RawContentBlockDelta): void {
  if (block?.type === 'text' && delta.type === 'text_delta') block.text += delta.text
  if (block && delta.type === 'input_json_delta') {
    block.json = (block.json ?? '') + delta.partial_json
  }
  if (block?.type !== 'thinking') return

  if (delta.type === 'thinking_delta') block.thinking += delta.thinking
  if (delta.type === 'signature_delta') block.signature = delta.signature
}

/** A call keeps only its place, since it is stored as a request. */
function toKeep(block: Block): JsonObject[] {
  switch (block.type) {
    case 'thinking':
      return block.signature
        ? [{ type: block.type, thinking: block.thinking, signature: block.signature }]
        : []
    case 'redacted_thinking':
      return [{ type: block.type, data: block.data }]
    case 'text':
      return block.text.trim() ? [{ type: block.type, text: block.text }] : []
    case 'tool_use':
      return [{ type: block.type }]
    default:
      return []
  }
}

/** The counts are running totals, and `input_tokens` leaves out what is cached. */
function count(draft: Draft, counts: Partial<MessageDeltaUsage> | undefined): void {
  const { usage } = draft
  const cacheRead = counts?.cache_read_input_tokens || usage.cacheRead
  const cacheWrite = counts?.cache_creation_input_tokens || usage.cacheWrite
  const fresh = counts?.input_tokens || usage.input - usage.cacheRead - usage.cacheWrite
  const output = counts?.output_tokens || usage.output

  draft.usage = { input: fresh + cacheRead + cacheWrite, output, cacheRead, cacheWrite }
}
