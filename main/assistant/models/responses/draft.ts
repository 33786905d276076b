import type {
  Response,
  ResponseOutputItem,
  ResponseStreamEvent,
  ResponseUsage,
} from 'openai/resources/responses/responses'
import type { Json } from '../../../../common/json.ts'
import type { Usage } from '../../../store/model-records.ts'
import { requestsOf } from '../call-requests.ts'
import { ModelFailure } from '../model-failure.ts'
import type { Reply } from '../protocol.ts'
import type { Aliases } from '../tool-names.ts'

/** A reply while it streams. */
export type Draft = { text: string; items: ResponseOutputItem[]; finish?: string; usage?: Usage }

export function emptyDraft(): Draft {
  return { text: '', items: [] }
}

export function addEvent(draft: Draft, event: ResponseStreamEvent): void {
  switch (event.type) {
    case 'response.output_text.delta':
    case 'response.refusal.delta':
      draft.text += event.delta
      break
    case 'response.output_item.done':
      draft.items.push(event.item)
      break
    case 'response.completed':
    case 'response.incomplete':
      end(draft, event.response)
      break
    case 'response.failed':
      throw new Error(event.response.error?.message ?? 'failed')
    case 'error':
      throw new Error(event.message)
  }
}

/** Throws unless the service said that it had finished. */
export function finishDraft({ text, items, finish, usage }: Draft, names: Aliases): Reply {
  if (!finish) throw new ModelFailure('The reply ended unfinished.', { transient: true })
  if (finish !== 'completed' && finish !== 'max_output_tokens') {
    const transient = finish !== 'content_filter'
    throw new ModelFailure(`The server broke off the reply (${finish}).`, { transient })
  }

  const calls = items.filter((item) => item.type === 'function_call')
  const cutShort = finish !== 'completed' || calls.some(({ status }) => status === 'incomplete')
  const asked = calls.map((call) => ({ id: call.call_id, name: call.name, input: call.arguments }))

  return {
    text,
    requests: requestsOf(asked, names),
    ...(cutShort && { cutShort }),
    ...(usage && { usage }),
    ...(!cutShort && canGoBack(items) && { extra: { output: items as unknown as Json } }),
  }
}

function end(draft: Draft, { status, incomplete_details, output, usage }: Response): void {
  draft.finish = incomplete_details?.reason ?? status ?? 'completed'
  if (output?.length > 0) draft.items = output
  if (usage) draft.usage = usageOf(usage)
}

/** The service has stored nothing, and refuses reasoning that comes bare or leads to no item. */
function canGoBack(items: readonly ResponseOutputItem[]): boolean {
  const reasoning = items.filter((item) => item.type === 'reasoning')
  const isWhole = reasoning.every((item) => item.encrypted_content)
  const hasPhase = items.some((item) => item.type === 'message' && item.phase)
  return (reasoning.length > 0 || hasPhase) && isWhole && items.at(-1)?.type !== 'reasoning'
}

function usageOf(usage: ResponseUsage): Usage {
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.input_tokens_details?.cached_tokens ?? 0,
    cacheWrite: usage.input_tokens_details?.cache_write_tokens ?? 0,
  }
}
