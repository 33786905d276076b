import { z } from 'zod'
import { isJsonObject, type Json } from '../../../common/json.ts'

const Resource = z.object({
  uri: z.string().optional(),
  mimeType: z.string().nullish(),
  text: z.string().optional(),
  blob: z.string().optional(),
})

/** Any kind of content, also one that MCP has yet to define. */
const Block = Resource.extend({
  type: z.string(),
  data: z.string().optional(),
  resource: Resource.optional(),
})

export const ToolResult = z.object({
  content: z.array(Block).nullish(),
  // It came as JSON, and walking a large array to prove that would hold up the engine.
  structuredContent: z.custom<Json>().optional(),
  isError: z.boolean().nullish(),
})

/** What a tool returned, however its server wrapped it. */
export interface Answer {
  readonly value: Json
  /** Image files, in base64. */
  readonly images: readonly string[]
}

/** A string, which is passed over, or one of the words that Python writes and JSON doesn't have. */
const NOT_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\bInfinity\b|\bNaN\b)/g

/** Throws if the server says that the call failed. */
export function answerOf(result: z.infer<typeof ToolResult>): Answer {
  const blocks = (result.content ?? []).map((block) => ({ ...block, ...block.resource }))
  const isImage = ({ type, mimeType, blob }: z.infer<typeof Block>) =>
    type === 'image' || (blob !== undefined && mimeType?.startsWith('image/'))

  const texts = blocks
    .filter((block) => !isImage(block))
    .map(({ text, type, uri }) => text ?? `[${[type, uri].filter(Boolean).join(' ')}]`)
  if (result.isError) throw new Error(texts.join('\n') || 'It failed, and gave no reason.')

  return {
    value: unwrap(result.structuredContent ?? valueOfTexts(texts)),
    images: blocks.filter(isImage).map(({ data, blob }) => data ?? blob ?? ''),
  }
}

function valueOfTexts(texts: readonly string[]): Json {
  const values = texts.map(parseLeniently)
  if (values.length <= 1) return values[0] ?? null
  return values.every((value) => typeof value === 'string') ? values.join('\n') : values
}

/** FastMCP wraps whatever is not an object in `{ result }`, and a proxy may wrap that again. */
function unwrap(value: Json): Json {
  if (typeof value === 'string' && /^\s*[[{]/.test(value)) {
    const parsed = parseLeniently(value)
    return typeof parsed === 'string' ? value : unwrap(parsed)
  }

  const isWrapper = isJsonObject(value) && Object.keys(value).join() === 'result'
  return isWrapper ? unwrap(value.result ?? null) : value
}

/** NaN becomes null, as it does in `structuredContent`. What is not JSON stays text. */
function parseLeniently(text: string): Json {
  try {
    return JSON.parse(text.replace(NOT_FINITE, (match, word) => (word ? 'null' : match)))
  } catch {
    return text
  }
}
