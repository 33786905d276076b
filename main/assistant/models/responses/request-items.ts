import type {
  ResponseFunctionToolCall,
  ResponseInputImage,
  ResponseInputItem,
  ResponseInputText,
} from 'openai/resources/responses/responses'
import {
  type AnsweredCall,
  dataUrl,
  type Exchange,
  type Part,
  type Prompt,
  textParts,
} from '../prompt.ts'

/** A conversation in the form that Responses takes. */
export function requestItems({ passages }: Prompt): ResponseInputItem[] {
  return passages.flatMap((passage): ResponseInputItem[] =>
    passage.kind === 'prompt'
      ? [{ role: 'user', content: passage.parts.map(contentPart) }]
      : [...replyItems(passage), ...passage.calls.map(resultItem)],
  )
}

/** The model's own items go back in their order, since its reasoning is tied to the one after. */
function replyItems({ text, extra, calls }: Exchange): ResponseInputItem[] {
  const asked = calls.map(callItem)
  const output = extra?.output as readonly ResponseInputItem[] | undefined
  if (!output) return [...(text ? [{ role: 'assistant', content: text } as const] : []), ...asked]

  return output.map((item) =>
    item.type === 'function_call' ? { ...item, ...asked.shift() } : item,
  )
}

function callItem(call: AnsweredCall): ResponseFunctionToolCall {
  return { type: 'function_call', call_id: call.id, name: call.name, arguments: call.arguments }
}

function resultItem({ id, result, shown }: AnsweredCall): ResponseInputItem {
  const output = shown.length > 0 ? [...textParts(result), ...shown].map(contentPart) : result
  return { type: 'function_call_output', call_id: id, output }
}

function contentPart(part: Part): ResponseInputText | ResponseInputImage {
  return part.kind === 'text'
    ? { type: 'input_text', text: part.text }
    : { type: 'input_image', image_url: dataUrl(part), detail: 'auto' }
}
