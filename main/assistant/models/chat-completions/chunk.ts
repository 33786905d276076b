import { z } from 'zod'

/** Looser than OpenAI's own types: compatible servers leave out, or send null for, any field. */
const CallPiece = z
  .object({
    index: z.number().nullish(),
    id: z.string().nullish(),
    type: z.string().nullish(),
    function: z.object({ name: z.string().nullish(), arguments: z.json().optional() }).nullish(),
  })
  .catchall(z.json())

const ReasoningDetail = z.record(z.string(), z.json())

const Delta = z.object({
  content: z.string().nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(CallPiece).nullish(),
  // Reasoning that a server wants back with the message: Gemini's, DeepSeek's, OpenRouter's.
  extra_content: z.json().optional(),
  reasoning_content: z.string().nullish(),
  reasoning_details: z.array(ReasoningDetail).nullish(),
})

const Count = z.number().nullish()

const Counts = z.object({
  prompt_tokens: Count,
  completion_tokens: Count,
  total_tokens: Count,
  prompt_tokens_details: z.object({ cached_tokens: Count, cache_write_tokens: Count }).nullish(),
})

export const Chunk = z.object({
  choices: z
    .array(z.object({ delta: Delta.nullish(), finish_reason: z.string().nullish() }))
    .nullish(),
  usage: Counts.nullish(),
})

export type CallPiece = z.infer<typeof CallPiece>
export type Counts = z.infer<typeof Counts>
export type Chunk = z.infer<typeof Chunk>
