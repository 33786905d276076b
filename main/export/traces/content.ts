/** What was said, sent and found. It leaves the database only with `content: true`. */
import { asText, type Json } from '../../../common/json.ts'
import { shortened } from '../../../common/text/shorten.ts'
import type { AssistantMessage, MessageBody, ModelCall } from '../../store/message-records.ts'
import type { Store } from '../../store/store.ts'
import type { Attributes } from './recorder.ts'
import type { Stretch } from './stretch.ts'

/** A collector turns down a whole batch that is too large. */
const MOST_CHARACTERS = 16_000

const IS_REPLY = `body ->> 'role' = 'assistant'`

export function contentOf(store: Store, stretch: Stretch): Attributes {
  const given = Object.entries(valuesOf(store, stretch)).filter(([, value]) => value !== null)
  return Object.fromEntries(given.map(([key, value]) => [key, cut(asText(value))]))
}

export function errorTextOf({ kind, row }: Stretch): string | undefined {
  if (kind === 'wait') return undefined

  const text = kind === 'tool' ? row.reason : row.error
  return text === null ? undefined : cut(text)
}

function valuesOf(store: Store, { kind, row }: Stretch): Record<string, Json> {
  switch (kind) {
    case 'run':
      return {
        'fiducial.title': row.title,
        'fiducial.run.input': row.input,
        'fiducial.run.result': row.result,
      }
    case 'model':
      return messagesOf(store, row)
    case 'tool':
      return {
        'fiducial.title': row.summary,
        'gen_ai.tool.call.arguments': row.sent ?? row.asked,
        'gen_ai.tool.call.result': row.result,
      }
    case 'wait':
      return { 'fiducial.title': row.text, 'fiducial.answer': row.answer }
  }
}

/** The reply, and what was new to the model since its last. The rest is in the earlier spans. */
function messagesOf(store: Store, call: ModelCall): Record<string, Json> {
  if (call.purpose !== 'reply' || call.error !== null) return {}

  const { messages } = store
  const after = `run = @run AND step = @step AND seq > @seq AND ${IS_REPLY} ORDER BY id`
  const reply = messages.first(after, call)
  if (reply?.body.role !== 'assistant') return {}

  const before = `run = @run AND step <= @step AND seq < @seq`
  const last = messages.first(`${before} AND ${IS_REPLY} ORDER BY step DESC, id DESC`, call)
  const since = `${before} AND step >= ? AND id > ? ORDER BY step, id`
  const heard = messages.where(since, last?.step ?? -1, last?.id ?? 0, call)

  return {
    'gen_ai.input.messages': heard.flatMap(({ body }) => inputOf(body)),
    'gen_ai.output.messages': [outputOf(reply.body)],
  }
}

function inputOf(body: MessageBody): Json[] {
  if (body.role === 'notice' && body.forOperator) return []
  if (body.role !== 'tool') return [{ role: 'user', parts: [{ type: 'text', content: body.text }] }]

  const part = { type: 'tool_call_response', id: body.request, response: body.text }
  return [{ role: 'tool', parts: [part] }]
}

function outputOf({ text, requests, cutShort }: AssistantMessage): Json {
  const calls = requests.map((request) => {
    return { type: 'tool_call', id: request.id, name: request.tool, arguments: request.arguments }
  })
  const parts = [...(text ? [{ type: 'text', content: text }] : []), ...calls]
  const finish = calls.length > 0 ? 'tool_call' : 'stop'
  return { role: 'assistant', parts, finish_reason: cutShort ? 'length' : finish }
}

function cut(text: string): string {
  return shortened(text, MOST_CHARACTERS)
}
