import type { JsonObject } from '../../../../common/json.ts'
import type { Usage } from '../../../store/model-records.ts'
import { ModelFailure } from '../model-failure.ts'
import type { Reply } from '../protocol.ts'
import type { Aliases } from '../tool-names.ts'
import type { CallPiece, Chunk, Counts } from './chunk.ts'
import { gatherCalls } from './gather-calls.ts'

const COMPLETE = ['stop', 'tool_calls', 'function_call', 'eos', 'eos_token', 'end_turn', 'tool_use']
const CUT_SHORT = ['length', 'model_length', 'max_tokens']

/** A reply while it streams. */
export type Draft = {
  text: string
  reasoning: string
  readonly pieces: CallPiece[]
  readonly details: JsonObject[]
  extra?: JsonObject
  finish?: string
  usage?: Usage
}

export function emptyDraft(): Draft {
  return { text: '', reasoning: '', pieces: [], details: [] }
}

export function addChunk(draft: Draft, { choices, usage }: Chunk): void {
  const { delta, finish_reason: finish } = choices?.[0] ?? {}

  draft.text += (delta?.content ?? '') + (delta?.refusal ?? '')
  draft.reasoning += delta?.reasoning_content ?? ''
  draft.pieces.push(...(delta?.tool_calls ?? []))
  for (const detail of delta?.reasoning_details ?? []) addDetail(draft.details, detail)

  if (delta?.extra_content) draft.extra = { extra_content: delta.extra_content }
  if (usage) draft.usage = usageOf(usage)

  // Once a server has reported trouble, a later `stop` doesn't take it back.
  if (finish && (!draft.finish || COMPLETE.includes(draft.finish))) {
    draft.finish = finish.toLowerCase()
  }
}

/** Throws unless the server said that it had finished. */
export function finishDraft(draft: Draft, names: Aliases): Reply {
  const { text, reasoning, details, finish, usage } = draft
  if (!finish) throw new ModelFailure('The reply ended unfinished.', { transient: true })

  const cutShort = CUT_SHORT.includes(finish)
  if (!cutShort && !COMPLETE.includes(finish)) {
    const transient = finish !== 'content_filter'
    throw new ModelFailure(`The server broke off the reply (${finish}).`, { transient })
  }

  const extra = {
    ...draft.extra,
    ...(reasoning && { reasoning_content: reasoning }),
    ...(details.length > 0 && { reasoning_details: details }),
  }
  return {
    text,
    requests: gatherCalls(draft.pieces, names),
    ...(cutShort && { cutShort }),
    ...(usage && { usage }),
    ...(Object.keys(extra).length > 0 && { extra }),
  }
}

/** A block of reasoning text streams in pieces, and its signature holds only for the whole. */
function addDetail(details: JsonObject[], piece: JsonObject): void {
  const last = details.at(-1)
  const isText = (detail: JsonObject) => detail.type === 'reasoning.text'

  if (last && isText(last) && isText(piece) && last.index === piece.index && !last.signature) {
    const text = `${last.text ?? ''}${piece.text ?? ''}`
    details[details.length - 1] = { ...last, ...piece, text }
  } else {
    details.push(piece)
  }
}

function usageOf(counts: Counts): Usage {
  const input = counts.prompt_tokens ?? 0

  return {
    input,
    // Gemini counts its thinking, which is paid for as output, only in the total.
    output: Math.max(counts.completion_tokens ?? 0, (counts.total_tokens ?? 0) - input),
    cacheRead: counts.prompt_tokens_details?.cached_tokens ?? 0,
    cacheWrite: counts.prompt_tokens_details?.cache_write_tokens ?? 0,
  }
}
